export { type Client, type ClientOptions, createClient, RequestFailed } from "./client/createClient.js"
export type { ApiOperations } from "./client/operations.generated.js"
export { createHandler, httpApp, type HttpOptions, openApiDocument } from "./server/app.js"
export { syslogLayout } from "./syslog/layout.js"
