import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { expect, onTestFinished } from "vitest"
import { eventually } from "../../../../test-support/eventually.js"

export const namespaces = {
  isMet:
    process.getuid?.() === 0 &&
    spawnSync("ip", ["-V"]).status === 0 &&
    spawnSync("unshare", ["--net", "nft", "list", "tables"]).status === 0,
  advice: "They need root, network namespaces, and the packages nftables and iproute2."
}

/** A network namespace that is removed when the test ends. Every command of these tests runs inside one. */
export class Namespace {
  readonly name = `firebreak-${randomBytes(4).toString("hex")}`
  private peer: ChildProcess | undefined
  private readonly waiting = new Map()
  private calls = 0

  constructor() {
    execFileSync("ip", ["netns", "add", this.name])
    onTestFinished(() => void execFileSync("ip", ["netns", "delete", this.name]))
    this.ip("link set lo up")
  }

  ip(...commands: Array<string>) {
    return execFileSync("ip", ["-n", this.name, "-batch", "-"], { input: commands.join("\n"), encoding: "utf8" })
  }

  exec(...command: Array<string>) {
    return execFileSync("ip", ["netns", "exec", this.name, ...command], { encoding: "utf8", stdio: "pipe" })
  }

  spawn(command: Array<string>, options = {}) {
    const child = spawn("ip", ["netns", "exec", this.name, ...command], options)
    const exited = once(child, "exit")
    onTestFinished(async () => void (child.kill("SIGKILL"), await exited))
    return child
  }

  /** Gives an order to the namespace's own peer.js. */
  order(order: string, argument?: unknown): Promise<any> {
    this.peer ??= this.spawn([process.execPath, fileURLToPath(new URL("peer.js", import.meta.url))], {
      stdio: ["ignore", "inherit", "inherit", "ipc"]
    }).on("message", ({ id, result }: any) => this.waiting.get(id)(result))
    const id = this.calls++
    this.peer.send({ id, order, argument })
    return new Promise((resolve) => this.waiting.set(id, resolve))
  }
}

/** A bridge in a namespace of its own, with no link to the machine's network. */
export class Bridge extends Namespace {
  readonly address = "10.77.0.1"
  private hosts = 0

  constructor() {
    super()
    this.ip("link add br0 type bridge mcast_snooping 0", `addr add ${this.address}/24 dev br0`, "link set br0 up")
  }

  async addHost() {
    const number = 10 + this.hosts++
    const host = Object.assign(new Namespace(), { 4: `10.77.0.${number}`, 6: `fd77::${number}` })
    // A new namespace inherits this setting from the machine.
    host.exec("sh", "-c", "echo 0 > /proc/sys/net/ipv4/ip_forward")
    this.ip(
      `link add port${number} type veth peer name eth0 netns ${host.name}`,
      `link set port${number} master br0 up`
    )
    host.ip(`addr add ${host[4]}/24 dev eth0`, `addr add ${host[6]}/64 dev eth0 nodad`, "link set eth0 up")
    await eventually(() => {
      const isUp = /state UP/.test(host.ip("link show eth0"))
      if (!isUp || !/state forwarding/.test(this.exec("bridge", "link", "show", "dev", `port${number}`))) {
        throw new Error("The link is not up")
      }
    })
    return host
  }
}

export type Host = Awaited<ReturnType<Bridge["addHost"]>>

export interface Probe {
  readonly from: Host
  readonly to: Host
  readonly family: 4 | 6
  readonly proto: 6 | 17
  readonly port: number
  /** Where the probe is heard, if `to` passes it on. */
  readonly heardBy?: Namespace
  /** Only sets how long the probe is waited for. */
  readonly shouldPass: boolean
}

let probesSent = 0

/**
 * Tries every probe at once, and gives for each `passed`, `refused`, `silence` or what else became of it.
 *
 * Silence proves a block only if a packet that was let through would have been heard by then. So the probes that should
 * fail leave first, and are judged after those that should pass have all come back, and every peer has run again.
 */
export const probe = async (probes: ReadonlyArray<Probe>) => {
  const numbered = probes.map((probe) => ({ ...probe, id: `probe ${probesSent++}` }))
  const hosts = [...new Set(probes.flatMap(({ from, to, heardBy }) => [from, heardBy ?? to]))]
  const everyHost = (order: string, argument = (_own: typeof numbered): unknown => null) =>
    Promise.all(hosts.map((host) => host.order(order, argument(numbered.filter(({ from }) => from === host)))))

  for (const wave of [false, true]) {
    await everyHost("start", (own) =>
      own
        .filter(({ shouldPass }) => shouldPass === wave)
        .map(({ id, from, to, family, proto, port }) => ({ id, from: from[family], to: to[family], proto, port }))
    )
  }
  await everyHost("wait", (own) => ({
    ids: own.flatMap(({ id, shouldPass }) => (shouldPass ? id : [])),
    millis: 20_000
  }))
  await sleep(100)
  for (let turn = 0; turn < 3; turn++) await everyHost("start", () => [])

  const results = await everyHost("finish")
  const outcomes = new Map<string, string>(results.flatMap(({ outcomes }) => outcomes))
  const heard = new Set(results.flatMap(({ heard }) => heard))
  return numbered.map(({ id }) => {
    if (outcomes.get(id) === "answered") return "passed"
    return heard.has(id) ? "heard but not answered" : outcomes.get(id)
  })
}

let linesOpened = 0

/** A connection that stays open, on which either end can speak. */
export class Line {
  private readonly name = `${linesOpened++}`
  private spoken = 0

  private constructor(
    readonly client: Namespace,
    readonly server: Namespace
  ) {}

  static async open(client: Namespace, server: Namespace, to: string, proto: 6 | 17, port: number) {
    const line = new Line(client, server)
    await client.order("dial", { name: line.name, to, proto, port })
    return line
  }

  /** Speaks from one end, and gives the test of whether the other has heard it. */
  async say(end: "client" | "server") {
    const text = `<${this.name}.${this.spoken++}>`
    await this[end].order("say", { name: this.name, text })
    return (): Promise<boolean> => this[end === "client" ? "server" : "client"].order("hasHeard", text)
  }
}

/** Asserts that each line carries one message from each end. The server speaks first. */
export const expectCarried = async (...lines: Array<Line>) => {
  for (const end of ["server", "client"] as const) {
    for (const [index, line] of lines.entries()) {
      const isHeard = await line.say(end)
      await eventually(async () => expect(await isHeard(), `Line ${index}, from the ${end}`).toBe(true))
    }
  }
}

/** Asserts that no line carries anything, from either end. */
export const expectCut = async (...lines: Array<Line>) => {
  const tests = await Promise.all(lines.flatMap((line) => [line.say("server"), line.say("client")]))
  await sleep(200)
  for (const isHeard of tests) await isHeard()
  expect(await Promise.all(tests.map((isHeard) => isHeard()))).toEqual(tests.map(() => false))
}
