export { createHandler, httpApp, type HttpOptions, openApiDocument } from "./server/app.js"
export { syslogLayout } from "./syslog/layout.js"
