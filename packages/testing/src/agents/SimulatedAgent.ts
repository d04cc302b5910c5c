import { type ApiOperations, type Client, type ClientOptions, createClient } from "@firebreak/http"
import { Predicate } from "effect"
import { type Direction, type HostPolicy, judge, type Judgement, type Packet } from "./firewall.js"

type Protocol = ApiOperations["agentProtocol"]
type Orders = Protocol["heartbeat"]["reply"]
type Flow = ApiOperations["traffic"]["report"]["body"]["flows"][number]

/** Where agents reach their server, and how they tell the time. */
export interface Link extends Pick<ClientOptions, "url" | "fetch"> {
  readonly nowMillis: () => number
}

/** All that an agent would keep on its host's disk. */
export interface AgentState {
  readonly hostname: string
  readonly addresses: ReadonlyArray<string>
  readonly pairing: Protocol["pair"]["reply"]
  readonly policy: HostPolicy | null
  readonly orders: Orders | null
  readonly isSilent: boolean
  readonly heardMillis: number
  readonly batches: number
}

export const credentialsOf = ({ pairing }: AgentState): ClientOptions["credentials"] => ({
  authUsername: pairing.auth_username,
  secret: pairing.secret
})

/** Forks share their agents' states, so a test that sorts or edits one must not reach into another test. */
const frozen = <A>(value: A): A => {
  if (Predicate.isObject(value) && !Object.isFrozen(value)) Object.values(Object.freeze(value)).forEach(frozen)
  return value
}

/** An agent without a host. It speaks the agent protocol, and does nothing between calls. */
export class SimulatedAgent {
  private readonly client: Client
  private kept: AgentState

  constructor(
    private readonly link: Link,
    state: AgentState
  ) {
    this.kept = frozen(state)
    this.client = createClient({ url: link.url, fetch: link.fetch, credentials: credentialsOf(state) })
  }

  /** Its host's name and addresses, its hrefs and credentials, the policy that it enforces and its last orders. */
  get state(): AgentState {
    return this.kept
  }

  /** The href of its workload. */
  get href(): string {
    return this.kept.pairing.workload.href
  }

  /** Sends one heartbeat, which ends a silence. The policy stays as it is. */
  async heartbeat(news: Protocol["heartbeat"]["body"] = {}): Promise<Orders> {
    const body = { applied_digest: this.kept.policy?.digest ?? null, ...news }
    const orders = this.obey(await this.client.agentProtocol.heartbeat({ body }))
    if (news.interfaces) this.keep({ addresses: news.interfaces.flatMap(({ address }) => address ?? []) })
    return orders
  }

  /** Sends a heartbeat and, if the policy has changed, fetches it, applies it and says so. */
  async sync(): Promise<void> {
    await this.follow(await this.heartbeat())
  }

  async suspend(): Promise<void> {
    await this.follow(await this.announce("suspended"))
  }

  async resume(): Promise<void> {
    await this.follow(await this.announce("active"))
  }

  /** Announces a clean shutdown, and falls silent. */
  async goodbye(): Promise<void> {
    await this.announce("goodbye")
    this.fallSilent()
  }

  /** Stops all heartbeats and reports until its own `sync` or `heartbeat` is called. It goes on enforcing. */
  fallSilent(): void {
    this.keep({ isSilent: true })
  }

  /**
   * The host's verdict under the policy that it has applied. It is null after its own `suspend`, and once it is unpaired,
   * but neither lifts a quarantine.
   */
  judge(direction: Direction, peer: string, packet: Packet): Judgement | null {
    return this.kept.policy && judge(this.kept.policy, direction, peer, packet)
  }

  /** Reports flows as one batch. It rejects if the server refuses any of them. */
  async report(flows: ReadonlyArray<Flow>): Promise<void> {
    this.keep({ batches: this.kept.batches + 1 })
    const { failures } = await this.client.traffic.report({ body: { batch_id: String(this.kept.batches), flows } })
    if (failures[0]) throw new Error(`A flow of ${this.kept.hostname} was refused: ${failures[0].message}`)
  }

  private keep(change: Partial<AgentState>): void {
    this.kept = frozen({ ...this.kept, ...change })
  }

  private async announce(status: Protocol["status"]["body"]["status"]): Promise<Orders> {
    return this.obey(await this.client.agentProtocol.status({ body: { status } }))
  }

  private obey(orders: Orders): Orders {
    const keepsRules = orders.status !== "uninstalled" || (orders.quarantined && this.kept.policy?.quarantined)
    const policy = keepsRules ? this.kept.policy : null
    this.keep({ orders, policy, isSilent: false, heardMillis: this.link.nowMillis() })
    return orders
  }

  private async follow({ policy_digest: digest }: Orders): Promise<void> {
    if (digest === null || digest === this.kept.policy?.digest) return
    this.keep({ policy: await this.client.agentProtocol.policy() })
    await this.heartbeat()
  }
}
