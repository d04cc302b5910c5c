import {
  BoundaryId,
  type Engine,
  firstOrg as org,
  IpListId,
  LabelGroupId,
  LabelId,
  type OrgId,
  RuleSetId,
  ServiceId,
  WorkloadId
} from "@firebreak/core"
import { Fleet } from "../../agents/Fleet.js"
import type { SimulatedAgent } from "../../agents/SimulatedAgent.js"
import type { Cluster } from "./Cluster.js"
import {
  type Action,
  type Actor,
  type AgentCommand,
  type Definition,
  type HostCommand,
  type HostName,
  isA,
  type Kind,
  type Name,
  type PolicyCommand,
  type PolicyName,
  type Rule
} from "./commands.js"
import { addressOf, pendingIn, type State } from "./model.js"

interface Writer<Id, Input> {
  readonly create: (orgId: OrgId, input: Input) => Promise<unknown>
  readonly update: (orgId: OrgId, id: Id, patch: NoInfer<Input>) => Promise<unknown>
}

/** Carries commands out: an operator's through an engine's operations, and an agent's through the agent protocol. */
export class Driver {
  readonly agents = new Map<HostName, SimulatedAgent>()

  /** The latest id of each name. It outlives its record, so that commands name deleted records too. */
  private readonly ids = new Map<string, string | number>()

  private constructor(
    private readonly cluster: Cluster,
    private readonly activationCode: string
  ) {}

  static async start(cluster: Cluster): Promise<Driver> {
    await cluster.start(0)
    await cluster.start(1)
    const { pairingProfiles } = cluster.engine(0)
    const { id } = await pairingProfiles.create(org, { name: "Simulation", enforcementModeLock: false })
    return new Driver(cluster, (await pairingProfiles.createKey(org, id)).activationCode)
  }

  /** `state` is the model before the command. */
  perform(state: State, { command, on, fault }: Action): Promise<unknown> {
    const { cluster } = this
    if (command.type === "restart") return cluster.start(on)
    return cluster.during({ on, fault }, (): Promise<unknown> => {
      if (command.type === "wait") return cluster.wait(command.minutes)
      if (command.type === "agent") return this.actAsAgent(state, command)
      const engine = cluster.engine(on)
      return "host" in command ? this.editHost(engine, state, command) : this.editPolicy(engine, state, command)
    })
  }

  /** Finds ids by name, since the answer that held one may have been lost. */
  async learnIds(engine: Engine): Promise<void> {
    for (const { id, key, value } of (await engine.labels.list(org)).items) this.ids.set(`${key}=${value}`, id)
    for (const { id, hostname } of (await engine.workloads.list(org)).items) this.ids.set(String(hostname), id)
    for (const kind of [engine.services, engine.ipLists, engine.labelGroups, engine.ruleSets, engine.boundaries]) {
      for (const { id, name } of (await kind.list(org)).items) this.ids.set(name, id)
    }
  }

  private readonly idOf = {
    label: (name: Name) => LabelId.make(Number(this.ids.get(name))),
    service: (name: Name) => ServiceId.make(Number(this.ids.get(name))),
    ipList: (name: Name) => IpListId.make(Number(this.ids.get(name))),
    ruleSet: (name: Name) => RuleSetId.make(Number(this.ids.get(name))),
    boundary: (name: Name) => BoundaryId.make(Number(this.ids.get(name))),
    labelGroup: (name: Name) => LabelGroupId.make(String(this.ids.get(name))),
    workload: (name: Name) => WorkloadId.make(String(this.ids.get(name)))
  }

  private readonly term = (name: Name) =>
    isA("label", name) ? { label: this.idOf.label(name) } : { labelGroup: this.idOf.labelGroup(name) }

  private readonly actor = (name: Actor) => {
    if (name === "all") return { actors: "ams" } as const
    if (isA("ipList", name)) return { ipList: this.idOf.ipList(name) }
    return isA("workload", name) ? { workload: this.idOf.workload(name) } : this.term(name)
  }

  private readonly rule = ([from, to, service]: Rule) => ({
    consumers: [this.actor(from)],
    providers: [this.actor(to)],
    ingressServices: [this.idOf.service(service)]
  })

  private write(engine: Engine, isNew: boolean, object: Definition): Promise<unknown> {
    const { name } = object
    const { idOf } = this
    const put = <Id, Input>(writer: Writer<Id, Input>, id: (name: Name) => NoInfer<Id>, input: NoInfer<Input>) =>
      isNew ? writer.create(org, input) : writer.update(org, id(name), input)
    if ("port" in object) {
      const servicePorts = [{ proto: 6, port: object.port }]
      return put(engine.services, idOf.service, { name, servicePorts })
    }
    if ("block" in object) {
      return put(engine.ipLists, idOf.ipList, { name, ipRanges: [{ fromIp: object.block }] })
    }
    if ("members" in object) {
      const labels = object.members.filter((member) => isA("label", member)).map(idOf.label)
      const subGroups = object.members.filter((member) => isA("labelGroup", member)).map(idOf.labelGroup)
      return put(engine.labelGroups, idOf.labelGroup, { name, key: "env", labels, subGroups })
    }
    if ("blocks" in object) {
      return put(engine.boundaries, idOf.boundary, { name, ...this.rule(object.blocks) })
    }
    return put(engine.ruleSets, idOf.ruleSet, {
      name,
      scopes: [object.scope.map(this.term)],
      rules: object.allow.map(this.rule),
      denyRules: object.overrideDeny.map((rule) => ({ ...this.rule(rule), override: true }))
    })
  }

  private remove(engine: Engine, name: PolicyName): Promise<void> {
    if (isA("labelGroup", name)) return engine.labelGroups.delete(org, this.idOf.labelGroup(name))
    if (isA("service", name)) return engine.services.delete(org, this.idOf.service(name))
    if (isA("ipList", name)) return engine.ipLists.delete(org, this.idOf.ipList(name))
    if (isA("ruleSet", name)) return engine.ruleSets.delete(org, this.idOf.ruleSet(name))
    return engine.boundaries.delete(org, this.idOf.boundary(name))
  }

  private subsetOf(chosen: ReadonlyArray<PolicyName>) {
    const among = (kind: Kind): Array<PolicyName> => chosen.filter((name) => isA(kind, name))
    return {
      services: among("service").map(this.idOf.service),
      ipLists: among("ipList").map(this.idOf.ipList),
      labelGroups: among("labelGroup").map(this.idOf.labelGroup),
      ruleSets: among("ruleSet").map(this.idOf.ruleSet),
      enforcementBoundaries: among("boundary").map(this.idOf.boundary)
    }
  }

  private editPolicy(engine: Engine, state: State, command: PolicyCommand): Promise<unknown> {
    switch (command.type) {
      case "write":
        return this.write(engine, !state.draft.has(command.object.name), command.object)
      case "delete":
        return this.remove(engine, command.name)
      case "provision":
      case "revert": {
        const subset = command.only && this.subsetOf(pendingIn(state, command.only))
        return engine.provisioning[command.type](org, { subset })
      }
      case "restore":
        return engine.provisioning.restore(org, state.versions.length - command.back)
      case "createLabel": {
        const [key = "", value = ""] = command.name.split("=")
        return engine.labels.create(org, { key, value })
      }
      case "deleteLabel":
        return engine.labels.delete(org, this.idOf.label(command.name))
    }
  }

  private async editHost(
    { workloads, agents, quarantines }: Engine,
    state: State,
    command: HostCommand
  ): Promise<unknown> {
    const hostname = command.host
    const { subnet = 0, mode = "full" } = state.hosts.get(hostname) ?? {}
    const address = addressOf(hostname, subnet)
    if (command.type === "createHost") {
      return workloads.create(org, { hostname, enforcementMode: mode, interfaces: [{ name: "eth0", address }] })
    }
    if (command.type === "pair") {
      // A host that pairs forgets the credentials that it had.
      this.agents.delete(hostname)
      const fleet = new Fleet(this.cluster.link, this.activationCode)
      return this.agents.set(hostname, await fleet.pair({ hostname, address, mode }))
    }
    const id = this.idOf.workload(hostname)
    switch (command.type) {
      case "deleteHost":
        return workloads.delete(org, id)
      case "relabel":
        return workloads.update(org, id, { labels: command.labels.map(this.idOf.label) })
      case "setMode":
        return workloads.update(org, id, { enforcementMode: command.mode })
      case "quarantine":
        return quarantines.quarantine(org, { workloads: [id], reason: "Simulation" })
      case "release":
        return quarantines.release(org, { workloads: [id] })
      case "unpair": {
        const [result] = await agents.unpair(org, { workloads: [id], firewallRestore: "saved" })
        return result?.error && Promise.reject(result.error)
      }
      default:
        return workloads.update(org, id, { agentStatus: command.type === "suspend" ? "suspended" : "active" })
    }
  }

  private async actAsAgent(state: State, { host, does }: AgentCommand): Promise<unknown> {
    const agent = this.agents.get(host)
    if (agent === undefined) throw new Error(`${host} has no agent`)
    if (does !== "move") return agent[does]()
    const address = addressOf(host, state.hosts.get(host)?.subnet === 0 ? 1 : 0)
    return agent.heartbeat({ interfaces: [{ name: "eth0", address }] })
  }
}
