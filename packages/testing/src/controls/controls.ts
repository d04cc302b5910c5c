import { InvalidInput } from "@firebreak/core"
import { RequestFailed } from "@firebreak/http"
import { sha256 } from "@noble/hashes/sha2"
import { Array as Arr, Encoding, Predicate, Schema } from "effect"
import type { RequestListener } from "node:http"
import { Connection, Host } from "../agents/Fleet.js"
import type { SimulatedAgent } from "../agents/SimulatedAgent.js"
import type { Double } from "../double/Double.js"
import { Fault } from "../double/faults.js"
import { type Handler, problem } from "../double/faultyHandler.js"
import { nodeListener } from "../double/listen.js"
import { takingTurns } from "../double/turns.js"
import { parseJson } from "../estate/json.js"
import { Estate } from "../estate/model.js"
import { Span, validated } from "../input.js"

export interface TestControls {
  /** Serves the controls under `/test`, and the API of the current double on every other path. */
  readonly listener: RequestListener
  readonly close: () => Promise<void>
}

type Control = (body: unknown) => Promise<unknown>

const control =
  <A>(schema: Schema.Schema<A>, act: (input: A) => unknown): Control =>
  async (body) =>
    act(validated(schema, body))

const Nothing = Schema.Record({ key: Schema.String, value: Schema.Never })
const Named = Schema.Struct({ name: Schema.optional(Schema.String) })
const Advance = Schema.Struct({ by: Span, step: Schema.optional(Span) })

const agentActions = ["sync", "suspend", "resume", "fallSilent", "goodbye"] as const
const AgentAction = Schema.Struct({ hostname: Schema.String, action: Schema.Literal(...agentActions) })

const shown = ({ href, state: { hostname, addresses, isSilent, orders, policy } }: SimulatedAgent): object => ({
  hostname,
  addresses,
  href,
  status: orders?.status ?? null,
  isSilent,
  appliedDigest: policy?.digest ?? null
})

/** Secrets are compared by their digests, so the time that it takes tells nothing of them. */
const digestOf = (text: string): string => sha256(text).join()

/** The engine's refusals are tagged. Any other error is a defect, and not the caller's to put right. */
const responseTo = (error: unknown): Response => {
  if (error instanceof RequestFailed) return problem(406, "agent_refused", error.message)
  const message = error instanceof Error ? error.message : String(error)
  if (Predicate.isTagged(error, "StorageError")) return problem(503, "storage_unavailable", message)
  const isRefusal = Predicate.hasProperty(error, "_tag")
  return isRefusal ? problem(406, "input_validation_error", message) : problem(500, "internal_server_error", message)
}

/**
 * Puts a double's controls on HTTP, for tests in other languages, and takes the double over. They need the owner's first
 * API key, which opens them even after a test has revoked it.
 */
export const createTestControls = async (first: Double): Promise<TestControls> => {
  let double = first
  const snapshots = new Map([["default", await first.snapshot()]])
  const { authUsername, secret } = first.owner.apiKey
  const expected = digestOf(Encoding.encodeBase64(`${authUsername}:${secret}`))
  const inTurn = takingTurns()

  const reset = async (name: string): Promise<void> => {
    const snapshot = snapshots.get(name)
    if (snapshot === undefined) throw new InvalidInput({ path: ["name"], reason: "is not that of a snapshot" })
    const former = double
    double = await snapshot.fork()
    await former.close()
  }

  const load = async (estate: Estate): Promise<object> => {
    await double.load(estate)
    return { users: Object.keys(estate.users ?? {}).map(double.ids.user) }
  }

  const act = async ({ hostname, action }: typeof AgentAction.Type): Promise<object> => {
    const agent = double.fleet.agent(hostname)
    await agent[action]()
    return shown(agent)
  }

  const time = (): object => ({ now: double.now().toISOString() })

  const controls = new Map<string, Control>([
    ["POST /test/load", control(Estate, load)],
    [
      "POST /test/snapshot",
      control(Named, async ({ name = "default" }) => void snapshots.set(name, await double.snapshot()))
    ],
    ["POST /test/reset", control(Named, ({ name = "default" }) => reset(name))],
    ["GET /test/clock", control(Nothing, time)],
    ["POST /test/advance", control(Advance, ({ by, step }) => double.advance(by, { step }).then(time))],
    [
      "POST /test/user",
      control(Schema.Struct({ username: Schema.String }), ({ username }) => double.ids.user(username))
    ],
    ["POST /test/faults", async (body) => void double.faults.add(...validated(Schema.Array(Fault), Arr.ensure(body)))],
    ["GET /test/faults", control(Nothing, () => double.faults.list())],
    ["DELETE /test/faults", control(Nothing, () => double.faults.clear())],
    ["GET /test/requests", control(Nothing, () => double.requests.list())],
    ["DELETE /test/requests", control(Nothing, () => double.requests.clear())],
    ["GET /test/fleet", control(Nothing, () => double.fleet.agents.map(shown))],
    ["POST /test/fleet/pair", control(Host, (host) => double.fleet.pair(host).then(shown))],
    ["POST /test/fleet/sync", control(Nothing, () => double.fleet.sync())],
    ["POST /test/fleet/agent", control(AgentAction, act)],
    ["POST /test/fleet/connect", control(Connection, (connection) => double.fleet.connect(connection))]
  ])

  const handle: Handler = async (request) => {
    const { pathname, search } = new URL(request.url)
    if (!pathname.startsWith("/test/")) return double.fetch(request)
    const [, given = ""] = /^basic +(\S+)$/i.exec(request.headers.get("authorization") ?? "") ?? []
    if (digestOf(given) !== expected) {
      return problem(401, "authentication_required", "The test controls need the API key that the server started with")
    }
    const run = controls.get(`${request.method} ${pathname}`)
    if (run === undefined)
      return problem(404, "not_found_error", `The controls are: ${[...controls.keys()].join(", ")}`)
    if (search !== "") return problem(406, "input_validation_error", "A control takes a JSON body and no query string")
    const bytes = new Uint8Array(await request.arrayBuffer())
    return inTurn(async () => run(bytes.length === 0 ? {} : parseJson(bytes))).then(
      (result) => (result === undefined ? new Response(null, { status: 204 }) : Response.json(result)),
      responseTo
    )
  }

  return { listener: nodeListener(handle), close: () => inTurn(() => double.close()) }
}
