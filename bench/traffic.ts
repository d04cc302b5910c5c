import { once } from "node:events"
import { createServer, type IncomingMessage, request } from "node:http"
import type { AddressInfo } from "node:net"
import { monitorEventLoopDelay } from "node:perf_hooks"
import { json } from "node:stream/consumers"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import { createEngine, type Engine, firstOrg } from "@firebreak/core"
import { httpApp } from "@firebreak/http"
import { buildEstateOn, generateEstate } from "@firebreak/testing"
import { Array as Arr, Effect, Logger, LogLevel, Runtime } from "effect"
import { type Bare, onEachDatabase, type Tuple } from "./drivers.js"
import { fill, keyOf, plainTable, ports, scanOfFlows } from "./flows.js"
import { type Benchmark, clocks, type Figure, median, race } from "./measure.js"

const storedFlows = Number(process.env["FIREBREAK_BENCH_FLOWS"] ?? 2_000_000)
const [hosts, batchFlows] = [1000, 1000]
const apiKey = { authUsername: "api_0123456789abcdef0", secret: "s".repeat(64) }
const nowSeconds = Math.floor(Date.now() / 1000)

/** A real server on loopback. Its client shares the process, so the client's work counts against it. */
const serve = async (engine: Engine) => {
  const app = Effect.map(httpApp(), Logger.withMinimumLogLevel(LogLevel.Warning))
  const handler = await Runtime.runPromise(
    engine.runtime,
    Effect.scoped(Effect.flatMap(app, NodeHttpServer.makeHandler))
  )
  // Filling the table blocks the process for longer than an idle connection would be kept.
  const server = createServer({ keepAliveTimeout: 0 }, handler).listen(0, "127.0.0.1")
  await once(server, "listening")
  const { port } = server.address() as AddressInfo
  const post = async (path: string, auth: string, body: string): Promise<IncomingMessage> => {
    const sent = request({ host: "127.0.0.1", port, method: "POST", path, auth }).end(body)
    const [response]: Array<IncomingMessage> = await once(sent, "response")
    if (response?.statusCode !== 200) throw new Error(`${path} answered ${response?.statusCode}`)
    return response
  }
  return { post, close: () => server.close().closeAllConnections() }
}

type Post = Awaited<ReturnType<typeof serve>>["post"]

const insert = "insert into bench_flows as held"
const conflict = `on conflict (org_id, hour, span, source, destination, proto, port, variant) do update set
  latest = excluded.latest, connections = held.connections + excluded.connections,
  bytes_in = held.bytes_in + excluded.bytes_in, bytes_out = held.bytes_out + excluded.bytes_out`

const own = "172.16.0.1"

const pair = async (engine: Engine): Promise<string> => {
  const profile = await engine.pairingProfiles.create(firstOrg, { name: "Benchmark", enabled: true })
  const { activationCode } = await engine.pairingProfiles.createKey(firstOrg, profile.id)
  const host = { hostname: "reporter", osId: "ubuntu", interfaces: [{ name: "eth0", address: own }] }
  const { authUsername, secret } = await engine.agentProtocol.pair({ activationCode, ...host })
  return `${authUsername}:${secret}`
}

interface Pattern {
  readonly name: string
  readonly batchesPerRound: number
  /** Which connection the nth report is of, and when it was seen. */
  readonly reportAt: (serial: number) => { readonly connection: number; readonly seconds: number }
}

const rounds = 7

const patterns: ReadonlyArray<Pattern> = [
  {
    name: "new connections",
    batchesPerRound: 10,
    reportAt: (serial) => ({ connection: serial, seconds: nowSeconds - (serial % 600) })
  },
  {
    // Each round is a day, so each bears its share of the filing of hourly records.
    name: "hourly repeats",
    batchesPerRound: 24,
    reportAt: (serial) => ({
      connection: 1_000_000 + (serial % batchFlows),
      seconds: nowSeconds - ((rounds + 1) * 24 - Math.floor(serial / batchFlows)) * 3600 - (serial % 600)
    })
  }
]

/** An agent reports flows with every field but a verdict, and the driver upserts one row for each. */
const ingest = async (
  report: (body: string) => Promise<IncomingMessage>,
  bare: Bare,
  peers: ReadonlyArray<string>,
  { name, batchesPerRound, reportAt }: Pattern
): Promise<Array<Figure>> => {
  const batches = Arr.makeBy((rounds + 1) * batchesPerRound, (batch) =>
    Arr.makeBy(batchFlows, (n) => {
      const { connection, seconds } = reportAt(batch * batchFlows + n)
      return { peer: peers[(n % 250) * 4] ?? own, port: 1000 + Math.floor(connection / 250), seconds }
    })
  )
  const bodies = batches.map((flows, batch) =>
    JSON.stringify({
      batch_id: `${name} ${batch}`,
      flows: flows.map(({ peer, port, seconds }) => ({
        src: { ip: peer },
        dst: { ip: own },
        service: { proto: 6, port, process_name: "postgres", user_name: "postgres" },
        flow_direction: "inbound",
        num_connections: 3,
        state: "closed",
        dst_bi: 1200,
        dst_bo: 48_000,
        timestamp_range: { first_detected: new Date(seconds * 1000), last_detected: new Date(seconds * 1000) }
      }))
    })
  )
  const traits = JSON.stringify({ direction: "inbound", processName: "postgres", userName: "postgres" })
  // prettier-ignore
  const tuples = batches.map((flows) => flows.map(({ peer, port, seconds }): Tuple => [
    2, Math.floor(seconds / 3600), 0, keyOf(peer), keyOf(own), 6, port, 2 ** 47, "potentially_blocked", traits,
    seconds, seconds * 8 + 6, 3, 1200, 48_000
  ]))

  const ours = async (): Promise<number> => {
    for (const body of bodies.splice(0, batchesPerRound)) {
      const receipt = JSON.stringify(await json(await report(body)))
      if (!receipt.includes('"num_flows_failed":0,"num_flows_filtered":0')) throw new Error(receipt)
    }
    return batchesPerRound * batchFlows
  }
  const driver = async (): Promise<number> => {
    for (const rows of tuples.splice(0, batchesPerRound)) await bare.upsert(insert, rows, conflict)
    return batchesPerRound * batchFlows
  }
  const cost = await race({ ours, driver }, { rounds, clock: clocks.wall })
  return [
    { name: `ingest of ${name} over HTTP`, value: 1e6 / cost("ours"), unit: "flows/s" },
    { name: "the driver's batched upsert", value: 1e6 / cost("driver"), unit: "rows/s" },
    { name: `${name}, as a share of the driver's rate`, value: cost("driver") / cost("ours"), unit: "×", atLeast: 0.6 }
  ]
}

const rowMark = Buffer.from('"seq_id"')

/** A search by port, beside the driver's scan for the same rows in no order. */
const search = async (post: Post, bare: Bare): Promise<Array<Figure>> => {
  const wanted = storedFlows / ports
  const open = { include: [], exclude: [] }
  const services = { include: [{ port: 8000, proto: 6 }], exclude: [] }
  const body = JSON.stringify({ sources: open, destinations: open, services, policy_decisions: [] })
  const stalls: Array<number> = []

  const ours = async (): Promise<number> => {
    const delays = monitorEventLoopDelay({ resolution: 1 })
    delays.enable()
    const start = performance.now()
    const path = "/api/v2/orgs/1/traffic_flows/traffic_analysis_queries"
    let tail = Buffer.alloc(0)
    for await (const chunk of await post(path, `${apiKey.authUsername}:${apiKey.secret}`, body)) {
      tail = Buffer.concat([tail, chunk.subarray(-1000)]).subarray(-1000)
    }
    delays.disable()
    stalls.push(delays.max / 1e6 / (performance.now() - start))
    if (!tail.subarray(tail.lastIndexOf(rowMark)).includes(`:${wanted - 1},`))
      throw new Error(`The result ends ${tail}`)
    return 1
  }
  const driver = async (): Promise<number> => {
    const rows = await bare.query(`${scanOfFlows} and port = 8000`)
    if (rows.length !== wanted || JSON.stringify(rows) === "") throw new Error(`The driver found ${rows.length} rows`)
    return 1
  }
  const cost = await race({ ours, driver }, { rounds: 5, clock: clocks.wall })
  const counted = `${wanted.toLocaleString("en")} rows of ${storedFlows.toLocaleString("en")}`
  return [
    { name: `${counted} over HTTP`, value: cost("ours") / 1e6, unit: "s" },
    { name: "the driver's scan and JSON.stringify", value: cost("driver") / 1e6, unit: "s" },
    {
      name: "the search, as a multiple of the driver's time",
      value: cost("ours") / cost("driver"),
      unit: "×",
      atMost: 1.5
    },
    { name: "longest stall, as a share of the search's time", value: median(stalls.slice(1)), unit: "×", atMost: 0.05 }
  ]
}

const measure = async (bare: Bare): Promise<Array<Figure>> => {
  const owner = { username: "owner@example.com", apiKey }
  const engine = await createEngine({ storage: bare.storage, firstOrg: { name: "Benchmark", owner } })
  const { post, close } = await serve(engine)
  try {
    const estate = generateEstate({ seed: 1, workloads: hosts, rules: 200, managed: 0.1 })
    await buildEstateOn(engine, estate)
    const peers = Object.values(estate.workloads ?? {}).flatMap(({ address = [] }) => Arr.ensure(address).slice(0, 1))
    const agent = await pair(engine)
    for (const statement of plainTable(...bare.types)) await bare.query(statement)
    const ingested: Array<Figure> = []
    for (const pattern of patterns) {
      ingested.push(...(await ingest((body) => post("/agent/v1/flows", agent, body), bare, peers, pattern)))
    }
    await fill(bare, peers, storedFlows)
    return [...ingested, ...(await search(post, bare))]
  } finally {
    close()
    await engine.close()
  }
}

/** Ingest and search over HTTP, each beside the bare driver. */
export const traffic: Benchmark = ({ only }) => onEachDatabase(only, measure)
