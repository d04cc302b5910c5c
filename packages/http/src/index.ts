export { createHandler, httpApp, type HttpOptions, openApiDocument } from "./server/app.js"
