import { type Engine, firstOrg, onBehalfOf, type OrgId, Provisioning, systemCaller } from "@firebreak/core"
import { Cause, Effect, Exit, Runtime } from "effect"
import type { Fleet } from "../agents/Fleet.js"
import { validate } from "../input.js"
import { buildFlows } from "./flows.js"
import { buildLabels, buildWorkloads } from "./inventory.js"
import { Estate } from "./model.js"
import { type EstateIds, idsOf, type Names } from "./Names.js"
import { bind, writeAssertions, writePolicy } from "./policy.js"
import { readNames, readRules } from "./readNames.js"
import { at, type Step } from "./steps.js"
import { buildUsers } from "./users.js"

/** Without a fleet, a workload that asks for a simulated agent is refused. */
export const buildNames = (orgId: OrgId, estate: Estate, fleet: Fleet | null): Step<Names> =>
  Effect.gen(function* () {
    yield* validate(Estate, estate)
    const { pending = {} } = estate
    const site = { orgId, names: yield* readNames(orgId) }
    yield* buildLabels(site, estate)
    yield* buildWorkloads(site, estate, fleet)
    yield* writePolicy(site, estate)
    yield* (yield* Provisioning).provision(orgId, { message: "Build the estate" })
    yield* bind(site, estate)
    yield* writeAssertions(site, estate)
    yield* buildUsers(site, estate)
    yield* buildFlows(site, estate)
    yield* at(["pending"], () => Effect.zipRight(writePolicy(site, pending), bind(site, pending)))
    return { ...site.names, ...(yield* readRules(orgId)) }
  })

/**
 * Builds an estate into an org and provisions the draft. The estate may name what the org already has, such as
 * `All Services` or `ipList:any`, and a policy object replaces the one of its name. It takes many writes, so a mistake
 * leaves in place what was built before it.
 */
export const buildEstate = (orgId: OrgId, estate: Estate): Step<EstateIds> =>
  Effect.map(buildNames(orgId, estate, null), (names) => idsOf(() => names))

/** Runs a step as the system. A refusal rejects with the tagged error itself. */
export const runOn = async <A>(engine: Engine, step: Step<A>): Promise<A> => {
  const exit = await Runtime.runPromiseExit(engine.runtime, onBehalfOf(systemCaller)(step))
  return Exit.isSuccess(exit) ? exit.value : Promise.reject(Cause.squash(exit.cause))
}

/** `buildEstate` for an engine from `createEngine`. A mistake rejects with the tagged error itself. */
export const buildEstateOn = (engine: Engine, estate: Estate, orgId: OrgId = firstOrg): Promise<EstateIds> =>
  runOn(engine, buildEstate(orgId, estate))
