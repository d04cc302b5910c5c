// Requests whose bodies or answers are near their limits, sent through the REST API.
import { createEngine, firstOrg, hostCaller } from "@firebreak/core"
import { createHandler } from "@firebreak/http"
import { Array as Arr } from "effect"
import { addressOf, type Case } from "./Case.js"

const org = "/orgs/1"
const draft = `${org}/sec_policy/draft`

const utf8 = new TextEncoder()

/** Bodies are encoded beforehand, so that only the server's work is measured. */
const encoded = (json: unknown): Uint8Array<ArrayBuffer> => utf8.encode(JSON.stringify(json))

/** A body arrives in chunks, as it does from a socket. */
const arriving = (bytes: Uint8Array): ReadableStream<Uint8Array> => {
  let at = 0
  return new ReadableStream({
    pull: async (controller) => {
      if (at % 2 ** 20 === 0) await new Promise((resolve) => setImmediate(resolve))
      if (at < bytes.length) controller.enqueue(bytes.subarray(at, (at += 2 ** 16)))
      else controller.close()
    }
  })
}

const drain = async ({ body }: Response): Promise<void> => body?.pipeTo(new WritableStream())

const start = async () => {
  const engine = await createEngine()
  const { id: label } = await engine.labels.create(firstOrg, { key: "app", value: "ours" })
  const callers = {
    owner: hostCaller({ name: "owner", roles: [{ role: "owner" }] }),
    viewer: hostCaller({ name: "viewer", roles: [{ role: "ruleset_viewer", scope: [{ label }] }] })
  }
  const handlers = {
    owner: createHandler(engine, { authenticate: () => callers.owner }),
    viewer: createHandler(engine, { authenticate: () => callers.viewer })
  }
  /** `call` is the caller, the method and the path. Any other status than those expected ends the benchmark. */
  const open = async (
    [who, method, path]: readonly [keyof typeof callers, string, string],
    expected: ReadonlyArray<number>,
    body?: Uint8Array
  ): Promise<Response> => {
    const init = { method, body: body && arriving(body), duplex: "half" } as const
    const response = await handlers[who](new Request(`http://localhost/api/v2${path}`, init))
    if (expected.includes(response.status)) return response
    throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`)
  }
  const send = (...call: Parameters<typeof open>): Promise<void> => open(...call).then(drain)
  return { engine, label, open, send }
}

const rulesOf = (count: number, label: number, firstPort: number): Array<object> =>
  Arr.makeBy(count, (n) => ({
    enabled: true,
    providers: [{ label: { href: `${org}/labels/${label}` } }],
    consumers: [{ actors: "ams" }],
    ingress_services: [{ proto: 6, port: firstPort + 2 * n }],
    resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
  }))

export const requestCases: Readonly<Record<string, Case>> = {
  "Bodies of empty objects": async (share) => {
    const { send } = await start()
    const listOf = (count: number, item: string): string => `[${`${item},`.repeat(count - 1)}${item}]`
    const flat = utf8.encode(listOf(10_800_000 * share, "{}"))
    const nested = utf8.encode(listOf(290 * share, `{"services":${listOf(10_000, "{}")}}`))
    const steps = {
      "to a forbidden route": () => send(["viewer", "PUT", `${org}/workloads/bulk_create`], [403], flat),
      "to a route for small bodies": () => send(["owner", "POST", `${org}/labels`], [406, 413], flat),
      "in one list": () => send(["owner", "PUT", `${org}/workloads/bulk_create`], [406], flat),
      "in lists that are each within their limit": () =>
        send(["viewer", "POST", `${draft}/rule_coverage`], [406], nested)
    }
    return { steps }
  },

  "A search with many services": async (share) => {
    const { engine, label, send } = await start()
    const interfaces = [{ name: "eth0", address: addressOf(0) }]
    await engine.workloads.create(firstOrg, { name: "inside", labels: [label], interfaces })
    const flowTo = (port: number) => ({
      src: { ip: addressOf(0) },
      dst: { ip: addressOf(1) },
      service: { proto: 6, port, processName: `p${port}` }
    })
    for (const ports of Arr.chunksOf(Arr.range(1, 20_000 * share), 1000)) {
      await engine.flows.upload(firstOrg, ports.map(flowTo))
    }
    const include = Arr.makeBy(10_000 * share, (n) => ({ port: 1, to_port: 65_535, process_name: `p${n}` }))
    const query = encoded({ sources: {}, destinations: {}, services: { include }, policy_decisions: [] })
    const path = `${org}/traffic_flows/traffic_analysis_queries`
    return { steps: { "by a scoped viewer": () => send(["viewer", "POST", path], [200], query) } }
  },

  "A long IP list": async (share) => {
    const { open, send } = await start()
    const listFrom = (first: number) =>
      encoded({ name: "Long", ip_ranges: Arr.makeBy(100_000 * share, (n) => ({ from_ip: addressOf(first + n) })) })
    const [original, changed, path] = [listFrom(0), listFrom(10), `${draft}/ip_lists/2`]
    const slow: Array<Response> = []
    const steps = {
      "its creation": () => send(["owner", "POST", `${draft}/ip_lists`], [201], original),
      "a change of its ranges": () => send(["owner", "PUT", path], [204], changed),
      "a change of its name": () => send(["owner", "PUT", path], [204], encoded({ name: "Longer" })),
      "a read": () => send(["viewer", "GET", path], [200]),
      "40 readers who take nothing": async () =>
        slow.push(...(await Promise.all(Arr.makeBy(40, () => open(["viewer", "GET", path], [200]))))),
      "a reader of its events": () => send(["owner", "GET", `${org}/events`], [200]),
      // Each of 30 readers is answered or, past the budget, turned away.
      "30 readers of its events": () =>
        Promise.allSettled(Arr.makeBy(30, () => send(["owner", "GET", `${org}/events`], [200, 429])))
    }
    return { steps }
  },

  "A long ruleset": async (share) => {
    const { label, open, send } = await start()
    const ruleSetFrom = (port: number) =>
      encoded({ name: "Long", scopes: [], rules: rulesOf(10_000 * share, label, port) })
    const [original, changed, path] = [ruleSetFrom(1), ruleSetFrom(21), `${draft}/rule_sets/1`]
    const askAbout = (serviceOf: (n: number) => object) => {
      const ends = { source: { actors: "ams" }, destination: { labels: [{ href: `${org}/labels/${label}` }] } }
      const body = encoded([{ ...ends, services: Arr.makeBy(10_000 * share, serviceOf) }])
      return () => send(["owner", "POST", `${draft}/rule_coverage`], [201], body)
    }
    const fetched: Array<Uint8Array> = []
    const steps = {
      "its creation": () => send(["owner", "POST", `${draft}/rule_sets`], [201], original),
      "a new list of rules": () => send(["owner", "PUT", path], [204], changed),
      "a read": async () =>
        fetched.push(new Uint8Array(await (await open(["owner", "GET", path], [200])).arrayBuffer())),
      "sending it back": () => send(["owner", "PUT", path], [204], fetched[0]),
      "the coverage of as many ports": askAbout((n) => ({ protocol: 6, port: 1 + n })),
      "the coverage of as many programs on any port": askAbout((n) => ({ protocol: 6, process_name: `p${n}` }))
    }
    return { steps }
  }
}
