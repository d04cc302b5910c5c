// What a region's health says of the supercluster.
import { Effect } from "effect"
import { termOf } from "../../records/regions.js"
import { isSameTerm } from "../../store/regions/Leadership.js"
import type { OwnRegion } from "../../store/regions/OwnRegion.js"
import { warning } from "../health/assess.js"
import type { HealthNotice, Observation } from "../health/model.js"

export type RegionHealth = Pick<Observation, "type" | "replication" | "notices">

export const standalone: RegionHealth = { type: "standalone", replication: [], notices: [] }

const when = (applies: boolean, notice: HealthNotice): Array<HealthNotice> => (applies ? [notice] : [])

export const regionHealth = (region: OwnRegion, lagSeconds: number | null): Effect.Effect<RegionHealth> =>
  Effect.zipWith(region.view, region.leads, (view, leads): RegionHealth => {
    const { statuses } = region.leadership
    const term = region.leadership.term(view)
    const held = region.parts.held.count
    const holding = held === 0 ? "" : `. Changes that wait for the leader: ${held}`
    if (term.leader === region.name) {
      return {
        type: "leader",
        replication: region
          .others(view)
          .map(({ id }) => ({ type: "intercluster", fqdn: id, lagSeconds: statuses.get(id)?.lagSeconds ?? null })),
        notices: when(!leads, warning("no_majority", `${region.notLeader(view).message}${holding}`))
      }
    }
    const age = lagSeconds === null ? "of unknown age" : `up to ${lagSeconds} s old`
    const cutOff = `This member cannot reach a leader at ${term.leader}. It serves policy that is ${age}${holding}`
    const astray = `${term.leader} leads now. Make this region's policy database a standby of that region's`
    return {
      type: "member",
      replication: [{ type: "intercluster", fqdn: term.leader, lagSeconds }],
      notices: [
        ...when(statuses.get(term.leader)?.leads !== true, warning("leader_unreachable", cutOff)),
        ...when(!isSameTerm(term, termOf(view)), warning("former_leader_followed", astray))
      ]
    }
  })
