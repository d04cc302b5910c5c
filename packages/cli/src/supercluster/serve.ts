import type { HttpApp } from "@effect/platform"
import { onBehalfOf, systemCaller } from "@firebreak/core"
import { CurrentRegion, readAuthority, regionNames, selfSignedInUse, startRegion } from "@firebreak/core/internal"
import { Effect, Option } from "effect"
import { Failure } from "../command/Failure.js"
import { withRegionRoutes } from "./link.js"
import { Regional } from "./storage.js"

/** Comes before anything is written. A server that ignored its supercluster could write beside another region's leader. */
export const checkRegionFlags = Effect.gen(function* () {
  const [region, names] = [yield* CurrentRegion, yield* regionNames]
  if (region === null && names.length > 0) {
    const remedy = "Give --region-database. To run it alone, see: firebreak supercluster remove --help"
    return yield* new Failure({ message: `This database is that of a supercluster, of ${names.join(", ")}. ${remedy}` })
  }
  if (region !== null && names.length > 0 && !names.includes(region.name)) {
    const remedy = "Give the --public-url of one, or see: firebreak supercluster join --help"
    return yield* new Failure({ message: `${region.name} is none of the regions ${names.join(", ")}. ${remedy}` })
  }
  if (region !== null && names.length === 0 && selfSignedInUse(yield* readAuthority, Date.now()).length > 0) {
    const lack = "Other regions cannot present the self-signed certificate that clients have pinned"
    return yield* new Failure({ message: `${lack}. Retire it first. See: firebreak certificate retire --help` })
  }
})

/** Takes the server's part in its supercluster, if it has one, and gives the API with the other regions' routes. */
export const asRegion = (api: HttpApp.Default) =>
  Effect.gen(function* () {
    const [region, regional] = [yield* CurrentRegion, yield* Effect.serviceOption(Regional)]
    if (region === null || Option.isNone(regional)) return api
    yield* onBehalfOf(systemCaller)(startRegion(region))
    return yield* withRegionRoutes(region, regional.value.token, api)
  })
