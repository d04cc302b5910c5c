// Serving the REST API and the agent protocol.
export { createHandler, httpApp, type HttpOptions, openApiDocument } from "./server/app.js"
export { isPartOfRoute } from "./server/fragments.js"
export { createNodeHandler, type NodeHandler, type NodeHandlerOptions } from "./server/createNodeHandler.js"
export { type NodeRequest, type NodeResponse, relay } from "./server/node.js"
export type { ConsoleFiles } from "./console/site.js"

// Calling them, with the bodies as they are on the wire.
export {
  type ApiOperations,
  type Client,
  type ClientOptions,
  type ClientPage,
  createClient,
  type Problem,
  RequestFailed
} from "@firebreak/client"

// Writing events to syslog in the form that the API gives them.
export { syslogLayout } from "./syslog/layout.js"
