import { Effect } from "effect"
import { millisOf } from "../input.js"
import type { Fault, FaultOf, FaultScript } from "./faults.js"
import { fitsFilter } from "./filters.js"

export type Handler = (request: Request) => Promise<Response>

export const problem = (status: number, token: string, message: string, headers: HeadersInit = {}): Response =>
  Response.json([{ token, message }], { status, headers })

/** Node's own `fetch` fails in this way when the peer resets the connection. */
const connectionReset = (): TypeError =>
  new TypeError("fetch failed", {
    cause: Object.assign(new Error("The connection was dropped, as the test scripted"), { code: "ECONNRESET" })
  })

const refusal = ({ type, retryAfterSeconds = 1 }: FaultOf<"throttled" | "unavailable">): Response => {
  const headers = { "retry-after": String(retryAfterSeconds) }
  return type === "throttled"
    ? problem(429, "too_many_requests_error", "Too many requests, as the test scripted", headers)
    : problem(503, "service_unavailable", "The server is unavailable, as the test scripted", headers)
}

/** Without a body of its own, a failure has the API's usual one. */
const answer = ({ status, headers, body }: FaultOf<"status">): Response => {
  if (typeof body === "string") return new Response(body, { status, headers })
  if (body !== undefined) return Response.json(body, { status, headers })
  return status < 400
    ? new Response(null, { status, headers })
    : problem(status, "scripted_error", `The status is ${status}, as the test scripted`, headers)
}

/** The handler, with the script's faults of the network in front of it. As `fetch` does, it rejects when aborted. */
export const faultyHandler =
  (handle: Handler, script: FaultScript, onStrike?: (type: Fault["type"]) => void): Handler =>
  async (request) => {
    const { signal } = request
    const target = { method: request.method, path: new URL(request.url).pathname }
    const fits = ({ method, path = "/api/v2" }: { method?: string; path?: string }): boolean =>
      fitsFilter(target, { method, path })

    signal.throwIfAborted()
    const latency = script.take(["latency"], fits)
    if (latency) {
      onStrike?.(latency.type)
      await Effect.runPromiseExit(Effect.sleep(millisOf(latency.delay)), { signal })
      signal.throwIfAborted()
    }

    const fault = script.take(["throttled", "unavailable", "status", "request_dropped", "response_dropped"], fits)
    if (fault) onStrike?.(fault.type)
    if (fault?.type === "throttled" || fault?.type === "unavailable") return refusal(fault)
    if (fault?.type === "status") return answer(fault)
    if (fault?.type === "request_dropped") throw connectionReset()
    const response = await handle(request)
    signal.throwIfAborted()
    if (fault === undefined) return response
    await response.body?.cancel()
    throw connectionReset()
  }
