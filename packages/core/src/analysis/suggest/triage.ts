/** Sorts the window's connections into those that need a rule, those that have one, and those that must not get one. */
import type { Paced } from "../../base/runtime/pacing.js"
import { decidingRules } from "../../evaluator/decisions/answers.js"
import type { Evaluator, Judgement } from "../../evaluator/decisions/Evaluator.js"
import { passes } from "../../evaluator/meaning/precedence.js"
import { entryOf } from "../../evaluator/meaning/traffic.js"
import { type Connection, type Host, judgeWith, portsOf } from "../connections/Connection.js"
import type { Estate } from "./Estate.js"
import type { ApartCause } from "./model.js"
import type { Prohibition, Prohibitions } from "./Prohibitions.js"
import type { Rhythm } from "../connections/Rhythm.js"
import { repliesAmong } from "./replies.js"
import { isOneWay, SweepFinder } from "./sweeps.js"

/** A connection that gets no rule. */
export interface SetApart {
  readonly connection: Connection
  readonly cause: ApartCause
  readonly by?: Prohibition | undefined
}

export interface Triage {
  readonly needed: Array<Connection>
  /** The real connections that the draft allows already. */
  readonly allowed: Array<Connection>
  readonly apart: Array<SetApart>
  readonly sweepLike: Set<Connection>
  /** Every real connection that is no part of a sweep, whether or not it was asked about or may be seen. */
  readonly real: Array<Connection>
  /** The connections of sweeps that got through. They get no rule, but may be the very use of one that exists. */
  readonly swept: Array<Connection>
}

export interface Judges {
  /** Of the draft, with every host online. */
  readonly evaluator: Evaluator
  readonly estate: Estate
  readonly rhythm: Rhythm
  readonly prohibitions: Prohibitions
}

export const setApartBy = (connection: Connection, by: Prohibition): SetApart => ({
  connection,
  cause: "assertion" in by ? "assertion" : "deny",
  by
})

/** The ends at which a connection would be blocked, once every workload is in full enforcement. */
const blockingEnds = (judgement: Judgement): Array<"outbound" | "inbound"> =>
  (["outbound", "inbound"] as const).filter(
    (direction) => judgement[direction] !== null && !passes(judgement[`${direction}Basis`], "full")
  )

export function* triage(
  hosts: ReadonlyArray<Host>,
  isAsked: (connection: Connection) => boolean,
  { evaluator, estate, rhythm, prohibitions }: Judges
): Paced<Triage> {
  const result: Triage = { needed: [], allowed: [], apart: [], sweepLike: new Set(), real: [], swept: [] }
  const sweeps = new SweepFinder(estate, rhythm)
  const judge = judgeWith(evaluator, (end) => (end.identity === null ? end : { ...end, mode: "full" }))

  const sort = (connection: Connection, isReal: boolean, sweep: "sweep" | "roaming" | null): void => {
    const judgement = judge(connection)
    if (judgement.decision === "unknown") return
    if (judgement.decision === "allowed") return void (isReal && result.allowed.push(connection))
    if (sweep !== null) return void result.apart.push({ connection, cause: sweep })
    const denying = blockingEnds(judgement).find((direction) => judgement[`${direction}Basis`] !== "nothing")
    if (denying !== undefined) {
      const [deny] = decidingRules(evaluator, judgement, denying)
      return void result.apart.push({ connection, cause: "deny", by: deny && { deny } })
    }
    if (connection.outcome !== "made" && !isReal)
      return void result.apart.push({ connection, cause: connection.outcome })
    const [source, destination] = [connection.source.host.occupant, connection.destination.host.occupant]
    const assertion =
      prohibitions.hasAssertions &&
      source &&
      destination &&
      prohibitions.assertionAgainst(source, destination, entryOf(portsOf(connection.service)))
    if (assertion) result.apart.push(setApartBy(connection, { assertion }))
    else result.needed.push(connection)
  }

  const replies = yield* repliesAmong(hosts, estate, rhythm)
  let steps = 0
  for (const host of hosts) {
    const opened = replies.size === 0 ? host.outgoing : host.outgoing.filter((each) => !replies.has(each))
    const { swept, roaming, doubtful } = yield* sweeps.of(opened)
    for (const connection of host.outgoing) {
      if (++steps % 64 === 0) yield
      if ((host.occupant ?? connection.destination.host.occupant) === null) continue
      const isWanted = connection.isVisible && isAsked(connection)
      if (replies.has(connection)) {
        if (isWanted) result.apart.push({ connection, cause: "reply" })
        continue
      }
      const sweep = swept.has(connection) ? "sweep" : roaming.has(connection) ? "roaming" : null
      const isReal = connection.outcome === "made" || (sweep === null && isOneWay(connection, rhythm))
      if (isReal) result[sweep === null ? "real" : "swept"].push(connection)
      if (!isWanted) continue
      if (doubtful.has(connection)) result.sweepLike.add(connection)
      sort(connection, isReal, sweep)
    }
  }
  return result
}
