import { InvalidInput } from "@firebreak/core"
import { Capability, checkOptions, EnforcementMode, readPacket } from "@firebreak/core/internal"
import { type ClientOptions, createClient } from "@firebreak/http"
import { Array as Arr, Schema } from "effect"
import { validated } from "../input.js"
import { canonical, familyOf, isAddress } from "./addresses.js"
import type { Direction, Judgement } from "./firewall.js"
import { type AgentState, credentialsOf, type Link, SimulatedAgent } from "./SimulatedAgent.js"
import { fetchFrom } from "./sources.js"

const Text = Schema.String

export const Host = Schema.Struct({
  hostname: Text,
  /** Each address gets an interface of its own. */
  address: Schema.Union(Schema.Array(Text), Text),
  os: Schema.optional(Text),
  /** The pairing profile must leave these two unlocked, and the labels must exist. */
  labels: Schema.optional(Schema.Record({ key: Text, value: Text })),
  mode: Schema.optional(EnforcementMode),
  /** What its agent declares. The default is all but `network_type`, `egress_services` and `user_groups`. */
  capabilities: Schema.optional(Schema.Array(Capability)),
  /** In the place of the fleet's own. */
  activationCode: Schema.optional(Text),
  /** Pairs one of the fleet's hosts again. It sends the credentials that it has, and so keeps its workload. */
  force: Schema.optional(Schema.Boolean)
})
export type Host = typeof Host.Type

export const Connection = Schema.Struct({
  /** Each end is the hostname of one of the fleet's agents, or an address. */
  from: Text,
  to: Text,
  /** Such as `tcp/5432` or `icmp/8/0`. */
  service: Text,
  fqdn: Schema.optional(Text),
  processName: Schema.optional(Text),
  windowsServiceName: Schema.optional(Text)
})
export type Connection = typeof Connection.Type

/** An end has no verdict when no agent enforces there, and the destination has none on what the source has blocked. */
export interface Attempt extends Readonly<Record<Direction, Judgement["verdict"] | null>> {
  readonly connected: boolean
}

export interface FleetOptions extends Pick<ClientOptions, "url" | "fetch"> {
  /** The code with which hosts pair, or a function that makes one for each. */
  readonly activationCode: string | (() => Promise<string>)
}

const boundaries = {
  override_deny: "blocked_by_override_deny",
  deny: "blocked",
  allow: null,
  allow_open: null,
  essential: null,
  quarantine: null
} as const

/** A simulated host cannot tell which network, program or user a connection comes from. */
const simulatedCapabilities = Capability.literals.filter(
  (name) => !["network_type", "egress_services", "user_groups"].includes(name)
)

const isPaired = ({ state }: SimulatedAgent): boolean => state.orders?.status !== "uninstalled"

/** Simulated agents of one server, and the network between their hosts. */
export class Fleet {
  private readonly byHostname: Map<string, SimulatedAgent>

  constructor(
    private readonly link: Link,
    private readonly activationCode: FleetOptions["activationCode"],
    states: ReadonlyArray<AgentState> = []
  ) {
    this.byHostname = new Map(states.map((state) => [state.hostname, new SimulatedAgent(link, state)]))
  }

  get agents(): ReadonlyArray<SimulatedAgent> {
    return [...this.byHostname.values()]
  }

  /** An unknown hostname throws `InvalidInput`. */
  agent(hostname: string): SimulatedAgent {
    const agent = this.byHostname.get(hostname)
    if (agent !== undefined) return agent
    throw new InvalidInput({ path: [], reason: `names the agent "${hostname}", which the fleet does not have` })
  }

  /** Pairs a host and applies its first policy. A host that is paired already needs `force`. */
  async pair(host: Host): Promise<SimulatedAgent> {
    const {
      hostname,
      address,
      os = "ubuntu-x86_64-jammy",
      labels = {},
      mode,
      capabilities = simulatedCapabilities,
      activationCode,
      force
    } = validated(Host, host)
    const former = this.byHostname.get(hostname)
    if (former !== undefined && isPaired(former) && !force) {
      throw new InvalidInput({ path: ["hostname"], reason: "is already in the fleet" })
    }
    const code = activationCode ?? this.activationCode
    const addresses = [...Arr.ensure(address)]
    const body = {
      activation_code: typeof code === "string" ? code : await code(),
      hostname,
      os_id: os,
      interfaces: addresses.map((each, index) => ({ name: `eth${index}`, address: each })),
      labels: Object.entries(labels).map(([key, value]) => ({ key, value })),
      enforcement_mode: mode,
      capabilities: [...capabilities]
    }
    const credentials = former && (force || !isPaired(former)) ? credentialsOf(former.state) : undefined
    const client = createClient({ url: this.link.url, fetch: fetchFrom(this.link, addresses[0]), credentials })
    const pairing = await client.agentProtocol.pair({ body })
    const unstarted = { policy: null, orders: null, isSilent: false, heardMillis: 0, batches: 0 }
    const agent = new SimulatedAgent(this.link, { hostname, addresses, pairing, ...unstarted })
    this.byHostname.set(hostname, agent)
    await agent.sync()
    return agent
  }

  /** Brings every agent that is not silent up to date, one after another. */
  async sync(): Promise<void> {
    for (const agent of this.running()) await agent.sync()
  }

  /** Syncs the agents whose heartbeat is due. As a real one does, an agent that fails keeps its policy and tries later. */
  async tick(): Promise<void> {
    for (const agent of this.running()) {
      const { heardMillis, orders } = agent.state
      const isDue = this.link.nowMillis() >= heardMillis + 1000 * (orders?.heartbeat_seconds ?? 0)
      if (isDue) await agent.sync().catch(() => {})
    }
  }

  /** Tries a connection. Each end judges it by the policy that it has applied, and reports the flow. */
  async connect(connection: Connection): Promise<Attempt> {
    const { from, to, service, ...names } = validated(Connection, connection)
    const packet = { ...readPacket(service), ...names }
    const [source, destination] = [this.endOf(from), this.endOf(to)]
    const pair = Arr.cartesian(source.addresses, destination.addresses).find(([a, b]) => familyOf(a) === familyOf(b))
    if (pair === undefined) throw new InvalidInput({ path: [], reason: "has ends with no address family in common" })
    const [src, dst] = pair

    const pass = async (direction: Direction, agent: SimulatedAgent | undefined): Promise<Attempt[Direction]> => {
      const judgement = agent?.judge(direction, direction === "inbound" ? src : dst, packet)
      if (!agent || !judgement) return null
      const { verdict, action } = judgement
      // What a host sends to itself never leaves the loopback interface.
      if (source.agent === destination.agent) return verdict === "unknown" ? verdict : "allowed"
      const listener = { process_name: packet.processName, windows_service_name: packet.windowsServiceName }
      const flow = {
        src: { ip: src },
        dst: { ip: dst, fqdn: packet.fqdn },
        service: { proto: packet.proto, port: packet.port, ...(direction === "inbound" && listener) },
        icmp_type: packet.icmpType,
        icmp_code: packet.icmpCode,
        flow_direction: direction,
        policy_decision: verdict,
        boundary_decision: action && boundaries[action]
      }
      if (!agent.state.isSilent && isPaired(agent)) await agent.report([flow])
      return verdict
    }

    const outbound = await pass("outbound", source.agent)
    const inbound = outbound === "blocked" ? null : await pass("inbound", destination.agent)
    return { connected: outbound !== "blocked" && inbound !== "blocked", outbound, inbound }
  }

  private running(): Array<SimulatedAgent> {
    return this.agents.filter((agent) => !agent.state.isSilent && isPaired(agent))
  }

  private endOf(end: string): { readonly agent?: SimulatedAgent; readonly addresses: ReadonlyArray<string> } {
    if (isAddress(end)) {
      const wanted = canonical(end)
      // An unpaired host's address may have passed to another, unless it is still in quarantine.
      const holds = (agent: SimulatedAgent): boolean =>
        (isPaired(agent) || agent.state.policy !== null) &&
        agent.state.addresses.some((own) => canonical(own) === wanted)
      return { agent: this.agents.find(holds), addresses: [wanted] }
    }
    const agent = this.agent(end)
    return { agent, addresses: agent.state.addresses }
  }
}

/** A fleet for any running server. Call its `tick` every few seconds to keep its agents online. */
export const createFleet = (options: FleetOptions): Fleet => {
  checkOptions(options, { url: true, fetch: true, activationCode: true })
  const { activationCode, ...server } = options
  return new Fleet({ ...server, nowMillis: Date.now }, activationCode)
}
