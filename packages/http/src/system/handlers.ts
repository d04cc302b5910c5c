import { Health, Orgs } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { pageByName } from "../operations/named.js"
import { apiError } from "../server/ApiError.js"
import { systemApi } from "./api.js"
import { productVersion } from "./release.js"

export const system = implement("system", systemApi, {
  noop: () => Effect.succeed({}),
  nodeAvailable: () =>
    Effect.flatMap(Health, (health) => health.isAvailable()).pipe(
      Effect.flatMap((isAvailable) =>
        isAvailable ? Effect.succeed({}) : apiError(404, "node_unavailable", "This server cannot reach its storage")
      )
    ),
  leader: () =>
    Effect.flatMap(Health, (health) => health.isLeader()).pipe(
      Effect.flatMap((leads) =>
        leads ? Effect.succeed({}) : apiError(404, "not_leader", "This server does not lead its supercluster")
      )
    ),
  productVersion: () => Effect.succeed(productVersion),
  networks: ({ orgId, query }) =>
    Effect.flatMap(Orgs, (orgs) => orgs.networks(orgId)).pipe(
      Effect.map((networks) =>
        pageByName(
          networks.map(({ id, name }) => ({ href: id, name })),
          query
        )
      )
    )
})
