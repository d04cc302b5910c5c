import { type QuarantineChange, Quarantines, type QuarantineStatus } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { using } from "../operations/using.js"
import { quarantineApi } from "./api.js"

const use = using(Quarantines)

const withHrefs = <Host extends { readonly id: unknown }>(hosts: ReadonlyArray<Host>) =>
  hosts.map((host): Host & { readonly href: Host["id"] } => ({ href: host.id, ...host }))

const presentChange = ({ hosts }: QuarantineChange) => ({ hosts: withHrefs(hosts) })

const presentStatus = ({ hosts, peers }: QuarantineStatus) => ({
  hosts: { ...hosts, listed: withHrefs(hosts.listed) },
  peers: { ...peers, listed: withHrefs(peers.listed) }
})

export const quarantine = implement("quarantine", quarantineApi, {
  list: ({ orgId, query }) => use(({ status }) => Effect.map(status(orgId, query), presentStatus)),
  quarantine: ({ orgId, body }) => use((service) => Effect.map(service.quarantine(orgId, body), presentChange)),
  release: ({ orgId, body }) => use(({ release }) => Effect.map(release(orgId, body), presentChange)),
  status: ({ orgId, body: { workloads, maxResults } }) =>
    use(({ status }) => Effect.map(status(orgId, { workloads, limit: maxResults }), presentStatus)),
  getSettings: ({ orgId }) =>
    use(({ settings, settingsRevision }) =>
      Effect.zipWith(settings(orgId), settingsRevision(orgId), (fields, revision) => ({ ...fields, revision }))
    ),
  updateSettings: ({ orgId, body, conditions }) => use(({ updateSettings }) => updateSettings(orgId, body, conditions))
})
