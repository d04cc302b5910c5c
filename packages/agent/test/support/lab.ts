import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { connect, createServer, type Socket } from "node:net"
import { join } from "node:path"
import { pipeline } from "node:stream"
import { expect, onTestFailed, onTestFinished } from "vitest"
import { bundleCommand } from "../../../../test-support/bundle.js"
import { cleanEnvironment, Server } from "../../../../test-support/command.js"
import { eventually } from "../../../../test-support/eventually.js"
import { scratchFolder } from "../../../../test-support/folder.js"
import { Bridge, type Host, type Namespace, probe } from "./network.js"
import { charonSocketOf } from "./strongswan.js"

export const command = await bundleCommand("agent")

/** Starts a real `firebreak-agent` in a namespace. */
export const agentCommand = (namespace: Namespace, args: Array<string>, { env = {}, prefix = [] } = {}) => {
  const child = namespace.spawn([...prefix, process.execPath, ...command, ...args], {
    env: { ...cleanEnvironment, FIREBREAK_CHARON_SOCKET: charonSocketOf(namespace), ...env }
  })
  const output = { stdout: "", stderr: "" }
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (data) => (output[name] += data))
  return { child, output, ended: once(child, "close").then(([code]) => ({ code, ...output })) }
}

export const org = "/orgs/1"
export const draft = `${org}/sec_policy/draft`
export const everyone = [{ actors: "ams" }]

/** A real server, which hosts on a private bridge reach through a relay that a test can cut. */
export class Lab {
  readonly bridge = new Bridge()
  url = `https://${this.bridge.address}:8443`
  readonly folder = scratchFolder()
  readonly caFile = join(this.folder, "ca.pem")
  server: Server
  private readonly relayPath = join(this.folder, "relay.sock")
  private isCut = false
  private readonly connections = new Set<Socket>()

  /** With a name, the hosts must look the server up. */
  static async start(name?: string) {
    const lab = new Lab()
    if (name !== undefined) lab.url = `https://${name}:8443`
    lab.server = await Server.start(["--database", "memory", "--public-url", lab.url])
    writeFileSync(lab.caFile, lab.server.ca)
    const relay = createServer((socket) => {
      if (lab.isCut) return void socket.destroy()
      lab.connections.add(socket)
      pipeline(socket, connect(Number(new URL(lab.server.url).port), "127.0.0.1"), socket, () => {})
    })
    await once(relay.listen(lab.relayPath), "listening")
    onTestFinished(() => void relay.close())
    await lab.serveOn(8443)
    return lab
  }

  serveOn(port: number) {
    return this.bridge.order("relay", { address: this.bridge.address, port, path: this.relayPath })
  }

  cutServer(isCut: boolean) {
    this.isCut = isCut
    if (isCut) for (const socket of this.connections) socket.destroy()
  }

  async create(path: string, body: unknown) {
    return { href: (await this.server.ok("POST", path, body)).href }
  }

  label(key: string, value: string) {
    return this.create(`${org}/labels`, { key, value })
  }

  provision() {
    return this.server.ok("POST", `${org}/sec_policy`, { update_description: "test" })
  }

  async anyAddress() {
    return { href: (await this.server.get(`${draft}/ip_lists?name=Any`))[0].href }
  }

  /** Waits until Explorer has these rows for a port, each as its direction, its two addresses and its verdicts. */
  shows(port: number, rows: Array<string>, proto = 6) {
    return eventually(async () => {
      const shown = (await this.flows(port, proto)).map((row) =>
        [row.flow_direction, row.src.ip, row.dst.ip, row.policy_decision, row.boundary_decision].join(" ").trim()
      )
      expect(shown).toEqual(expect.arrayContaining(rows))
    })
  }

  async pairingKey(profile = {}) {
    const { href } = await this.create(`${org}/pairing_profiles`, { enabled: true, ...profile })
    return (await this.server.ok("POST", `${href}/pairing_key`, {})).activation_code
  }

  /** A host without an agent, which echoes TCP and UDP on the ports. */
  async host(ports: Array<number> = []) {
    const host = await this.bridge.addHost()
    await host.order("listen", { addresses: [host[4], host[6]], ports })
    return host
  }

  async pair(host: Host, profile = {}) {
    const agent = new PairedHost(this, host)
    const flags = ["--server", this.url, "--ca", this.caFile, "--activation-code", await this.pairingKey(profile)]
    agent.href = /Paired as (\S+)\./.exec(await agent.ok("pair", ...flags))[1]
    return agent
  }

  /** Explorer's rows for a port, or all of them. */
  flows(port?: number, proto = 6) {
    return this.server.ok("POST", `${org}/traffic_flows/traffic_analysis_queries`, {
      sources: { include: [], exclude: [] },
      destinations: { include: [], exclude: [] },
      services: { include: port === undefined ? [] : [{ port, proto }], exclude: [] },
      policy_decisions: []
    })
  }
}

export class PairedHost {
  href = ""
  private running: ReturnType<typeof agentCommand>
  readonly folder: string

  constructor(
    private readonly lab: Lab,
    readonly host: Host
  ) {
    this.folder = join(lab.folder, host.name)
  }

  command(args: Array<string>, options = {}) {
    return agentCommand(this.host, [...args, "--state-dir", this.folder], options)
  }

  async ok(...args: Array<string>) {
    const { code, stdout, stderr } = await this.command(args).ended
    expect(code, stderr).toBe(0)
    return stdout
  }

  run({ seconds = 0.3, env = {}, prefix = [], flags = [] } = {}) {
    const running = this.command(["run", `--check-seconds=${seconds}`, `--report-seconds=${seconds}`, ...flags], {
      env,
      prefix
    })
    onTestFailed(() => console.error(`The agent on ${this.host[4]} said:\n${running.output.stderr}`))
    return (this.running = running)
  }

  /** Stops the agent that was last run, which hands over its flows. */
  stop() {
    this.running.child.kill("SIGTERM")
    return this.running.ended
  }

  workload() {
    return this.lab.server.get(this.href)
  }

  update(fields: unknown) {
    return this.lab.server.ok("PUT", this.href, fields)
  }

  /** Waits until the agent has told the server that its present policy is in force. */
  inStep() {
    return eventually(async () =>
      expect((await this.workload()).agent.status.security_policy_sync_state).toBe("applied")
    )
  }

  /** The `policy_health` under which the workload is listed, and the messages of its VEN's conditions. */
  async health() {
    const { conditions } = await this.lab.server.get((await this.workload()).ven.href)
    const messages = conditions.map((each) => each.latest_event.info.message)
    for (const health of ["active", "warning", "error", "suspended"]) {
      const listed = await this.lab.server.get(`${org}/workloads?policy_health=${health}`)
      if (listed.some(({ href }) => href === this.href)) return { health, messages }
    }
    return { health: null, messages }
  }

  tables() {
    return this.host.exec("nft", "list", "tables")
  }
}

/** Asserts that new TCP connections to a port pass, or that they do not, in both families. */
export const expectPort = async (from: Host, to: Host, port: number, state: "open" | "closed") => {
  const shouldPass = state === "open"
  const outcomes = await probe(([4, 6] as const).map((family) => ({ from, to, family, proto: 6, port, shouldPass })))
  expect(outcomes).toEqual(shouldPass ? ["passed", "passed"] : ["silence", "silence"])
}

/** A host's rules and the addresses in one of its sets. A repair may declare things in another order. */
export const rulesOn = (host: Host, set = "peers_essential_0_1_v4") =>
  host
    .exec("nft", "--terse", "list ruleset")
    .match(/^\t\w[^\n]*(\n\t\t.*)*/gm)
    .sort()
    .join("\n") + host.exec("nft", `list set inet firebreak ${set}`)
