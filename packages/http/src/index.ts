// Serving the REST API and the agent protocol.
export { createHandler, httpApp, type HttpOptions, openApiDocument } from "./server/app.js"

// Calling them, with the bodies as they are on the wire.
export { type Client, type ClientOptions, type ClientPage, createClient, RequestFailed } from "./client/createClient.js"
export type { ApiOperations } from "./client/operations.generated.js"
export type { Problem } from "./server/ApiError.js"

// Writing events to syslog in the form that the API gives them.
export { syslogLayout } from "./syslog/layout.js"
