export { basicAuthorization, type Client, type ClientOptions, type ClientPage, createClient } from "./createClient.js"
export type { ApiOperations } from "./operations.generated.js"
export { type Problem, RequestFailed } from "./RequestFailed.js"
