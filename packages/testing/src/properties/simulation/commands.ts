import type { EnforcementMode } from "@firebreak/core"
import { FastCheck as fc } from "effect"
import { type Arbitrary, pick, rarely, some, weighted } from "../arbitraries/choices.js"
import { mode } from "../arbitraries/inventory.js"

/** Everything is known by one of these names. Once a record is deleted, its name may be given to a new one. */
export const names = {
  label: ["role=web", "role=db", "env=prod", "env=dev"],
  workload: ["h0", "h1", "h2", "h3"],
  service: ["s0", "s1"],
  ipList: ["l0"],
  labelGroup: ["g0", "g1"],
  ruleSet: ["r0", "r1"],
  boundary: ["b0"]
} as const

export type Kind = keyof typeof names
export type NameOf<K extends Kind> = (typeof names)[K][number]
export type Name = NameOf<Kind>
export type HostName = NameOf<"workload">
export type PolicyName = NameOf<"service" | "ipList" | "labelGroup" | "ruleSet" | "boundary">
export type Actor = "all" | NameOf<"label" | "labelGroup" | "ipList" | "workload">

export const policyNames: ReadonlyArray<PolicyName> = [
  ...names.service,
  ...names.ipList,
  ...names.labelGroup,
  ...names.ruleSet,
  ...names.boundary
]

export const isA = <K extends Kind>(kind: K, name: string): name is NameOf<K> =>
  names[kind].some((known) => known === name)

export type Rule = readonly [from: Actor, to: Actor, service: NameOf<"service">]

export type Definition =
  | { readonly name: NameOf<"service">; readonly port: number }
  | { readonly name: NameOf<"ipList">; readonly block: string }
  | { readonly name: NameOf<"labelGroup">; readonly members: ReadonlyArray<NameOf<"label" | "labelGroup">> }
  | { readonly name: NameOf<"boundary">; readonly blocks: Rule }
  | {
      readonly name: NameOf<"ruleSet">
      readonly scope: ReadonlyArray<NameOf<"label" | "labelGroup">>
      readonly allow: ReadonlyArray<Rule>
      readonly overrideDeny: ReadonlyArray<Rule>
    }

export type PolicyCommand =
  | { readonly type: "write"; readonly object: Definition }
  | { readonly type: "delete"; readonly name: PolicyName }
  /** Without `only`, all that is pending is meant. */
  | { readonly type: "provision" | "revert"; readonly only?: ReadonlyArray<PolicyName> | undefined }
  | { readonly type: "restore"; readonly back: number }
  | { readonly type: "createLabel" | "deleteLabel"; readonly name: NameOf<"label"> }

export type HostCommand = { readonly host: HostName } & (
  | { readonly type: "createHost" | "deleteHost" | "pair" | "unpair" | "suspend" | "unsuspend" }
  | { readonly type: "quarantine" | "release" }
  | { readonly type: "relabel"; readonly labels: ReadonlyArray<NameOf<"label">> }
  | { readonly type: "setMode"; readonly mode: EnforcementMode }
)

export interface AgentCommand {
  readonly type: "agent"
  readonly host: HostName
  /** `move` reports an address in the other subnet. */
  readonly does: "sync" | "move" | "suspend" | "resume" | "goodbye" | "fallSilent"
}

export type Command =
  | PolicyCommand
  | HostCommand
  | AgentCommand
  /** No agent is heard meanwhile. */
  | { readonly type: "wait"; readonly minutes: number }
  | { readonly type: "restart" }

/** A fault lasts for the whole of one command. */
export type Fault =
  /** The store refuses each commit. */
  | "commit_failed"
  /** It stores each commit and reports a failure. The engine can find out which is true. */
  | "commit_unconfirmed"
  /** As before, but the engine cannot find out. */
  | "commit_in_doubt"
  /** The store can no longer tell an engine what it has missed, so the engine must reload. */
  | "changes_lost"
  /** An agent's request has its effect, and the answer never arrives. */
  | "reply_lost"

export interface Action {
  readonly command: Command
  /** Which of the two engines gets the command. */
  readonly on: 0 | 1
  readonly fault?: Fault | undefined
  /** Checking brings both engines and all agents up to date. Without it, the next command meets them as they are. */
  readonly endsStep: boolean
}

const host = pick(...names.workload)
const environments = ["env=prod", "env=dev", "g0", "g1"] as const
const actor = weighted<Actor>([2, pick("all")], [4, pick(...names.label)], [2, pick("g0", "g1", "l0")], [1, host])
const ruleBetween = (side: Arbitrary<Actor>): Arbitrary<Rule> => fc.tuple(side, side, pick(...names.service))

const object = weighted<Definition>(
  [3, fc.record({ name: pick(...names.service), port: pick(80, 81) })],
  [1, fc.record({ name: pick("l0"), block: pick("10.0.0.0/24", "10.0.1.0/24") })],
  [2, fc.record({ name: pick(...names.labelGroup), members: fc.subarray([...environments], { maxLength: 2 }) })],
  [1, fc.record({ name: pick("b0"), blocks: ruleBetween(actor.filter((name) => !isA("workload", name))) })],
  [
    4,
    fc.record({
      name: pick(...names.ruleSet),
      scope: some(pick(...environments), 0, 1),
      allow: some(ruleBetween(actor), 1, 2),
      overrideDeny: rarely(some(ruleBetween(actor), 1, 1), [])
    })
  ]
)

const labels = fc
  .tuple(pick(["role=web"], ["role=db"], []), pick(["env=prod"], ["env=dev"], []))
  .map(([role, env]) => [...role, ...env])

const minutes = weighted<number>([12, pick(1, 14, 15)], [6, pick(45, 59, 60)], [1, pick(24 * 60)])
const does = pick("sync", "move", "suspend", "resume", "resume", "goodbye", "fallSilent")

const command = weighted<Command>(
  [20, fc.record({ type: pick("write"), object })],
  [8, fc.record({ type: pick("delete"), name: pick(...policyNames) })],
  [9, pick({ type: "provision" }, { type: "provision" }, { type: "provision" }, { type: "revert" })],
  [10, fc.record({ type: pick("provision", "revert"), only: fc.subarray([...policyNames], { minLength: 2 }) })],
  [6, fc.record({ type: pick("restore"), back: pick(1, 2, 3) })],
  [5, fc.record({ type: pick("createLabel", "deleteLabel", "deleteLabel"), name: pick(...names.label) })],
  [14, fc.record({ type: pick("pair", "pair", "pair", "createHost"), host })],
  [10, fc.record({ type: pick("unpair", "unpair", "suspend", "suspend", "unsuspend"), host })],
  [6, fc.record({ type: pick("quarantine", "release"), host })],
  // One host is never deleted. The offline timer rests in an org without agents, which the model leaves out.
  [4, fc.record({ type: pick("deleteHost"), host: pick("h1", "h2", "h3") })],
  [6, fc.record({ type: pick("relabel"), host, labels })],
  [6, fc.record({ type: pick("setMode"), host, mode })],
  [14, fc.record({ type: pick("agent"), host, does })],
  [6, fc.record({ type: pick("wait"), minutes })],
  [2, pick({ type: "restart" })]
)

const fault = pick("commit_failed", "commit_unconfirmed", "commit_in_doubt", "changes_lost", "reply_lost")

/** Moves all rules to one service, deletes the other, and then takes a part of that. Chance alone rarely gets there. */
const handover: Arbitrary<ReadonlyArray<Command>> = fc
  .tuple(pick(["s0", "s1"], ["s1", "s0"]), some(pick("provision", "revert"), 2, 2), pick("r0", "r1", "b0"))
  .map(([[former, next], types, holder]): Array<Command> => [
    { type: "write", object: { name: next, port: 81 } },
    { type: "write", object: { name: "r0", scope: [], allow: [["role=web", "role=db", next]], overrideDeny: [] } },
    { type: "write", object: { name: "r1", scope: [], allow: [["l0", "all", next]], overrideDeny: [] } },
    { type: "write", object: { name: "b0", blocks: ["all", "all", next] } },
    { type: "delete", name: former },
    ...types.map((type): Command => ({ type, only: [type === "provision" ? former : holder] }))
  ])

const circumstances = fc.record({ on: pick(0, 1), fault: rarely(fault, undefined, 2), endsStep: fc.boolean() })

/** Mostly one command. Each goes to either engine, and something may go wrong meanwhile. */
export const stretch: Arbitrary<ReadonlyArray<Action>> = weighted([30, some(command, 1, 1)], [1, handover]).chain(
  (commands) => fc.tuple(...commands.map((command) => circumstances.map((rest) => ({ command, ...rest }))))
)

const setUp: ReadonlyArray<Command> = [
  ...names.label.map((name): Command => ({ type: "createLabel", name })),
  ...names.workload.flatMap((host, index): Array<Command> => [
    { type: "pair", host },
    { type: "relabel", host, labels: [index % 2 === 0 ? "role=web" : "role=db", "env=prod"] }
  ]),
  { type: "write", object: { name: "s0", port: 80 } },
  { type: "write", object: { name: "s1", port: 81 } },
  { type: "write", object: { name: "l0", block: "10.0.0.0/24" } },
  { type: "write", object: { name: "g0", members: ["env=prod"] } },
  { type: "write", object: { name: "g1", members: [] } },
  { type: "write", object: { name: "r0", scope: [], allow: [["role=web", "role=db", "s0"]], overrideDeny: [] } },
  { type: "write", object: { name: "r1", scope: [], allow: [["role=db", "all", "s1"]], overrideDeny: [] } },
  { type: "write", object: { name: "b0", blocks: ["all", "all", "s0"] } },
  { type: "provision" }
]

/** What every run starts with. It gives each name a record. */
export const opening: ReadonlyArray<Action> = setUp.map((command) => ({
  command,
  on: 0,
  endsStep: command.type === "provision"
}))
