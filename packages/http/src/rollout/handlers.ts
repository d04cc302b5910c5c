import { Enforcement, PairingKeys, Rollout } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { enforcementApi, pairingKeysApi, rolloutApi } from "./api.js"

export const enforcement = implement("enforcement", enforcementApi, {
  enforce: ({ orgId, body }) => Effect.flatMap(Enforcement, ({ enforce }) => enforce(orgId, body)),
  confirm: ({ orgId, body }) => Effect.flatMap(Enforcement, ({ confirm }) => confirm(orgId, body)),
  status: ({ orgId, body: { workloads, maxResults } }) =>
    Effect.flatMap(Enforcement, ({ status }) => status(orgId, { workloads, limit: maxResults }))
})

export const pairingKeys = implement("pairing_keys", pairingKeysApi, {
  create: ({ orgId, body }) => Effect.flatMap(PairingKeys, ({ create }) => create(orgId, body)),
  revoke: ({ orgId, body }) => Effect.flatMap(PairingKeys, ({ revoke }) => revoke(orgId, body))
})

export const rollout = implement("rollout", rolloutApi, {
  report: ({ orgId, query }) => Effect.flatMap(Rollout, ({ report }) => report(orgId, query))
})
