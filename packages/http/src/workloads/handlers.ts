import { Agents, type EngineError, NotFound, Workloads } from "@firebreak/core"
import { mapPage } from "@firebreak/core/internal"
import { Array as Arr, Effect, Either } from "effect"
import { problemOf, runBulk, statusesOf } from "../operations/bulk.js"
import { type Handler, implement } from "../operations/Group.js"
import { inBatches } from "../operations/long-collection.js"
import { pageByName } from "../operations/named.js"
import { capped } from "../operations/resource.js"
import { using } from "../operations/using.js"
import { risksOf } from "../ransomware/workload-risks.js"
import type { ApiError, Problem } from "../server/ApiError.js"
import { fromLegacyMode } from "../wire/aliases.js"
import type { Place } from "../wire/hrefs.js"
import { interfacesApi, workloadsApi } from "./api.js"
import { fieldsOf, missingName, patchFrom, type WorkloadBody } from "./bodies.js"
import { presentInterfaces, presentWorkloadInFull, type ShownWorkload } from "./record.js"

const use = using(Workloads)

const list: Handler<typeof workloadsApi.list> = (call) => {
  const { mode, syncState, representation, ...query } = capped(call).query
  const legacy = fromLegacyMode(mode)
  return use((service) =>
    service.list(call.orgId, {
      ...query,
      ...(legacy && { enforcementModes: (query.enforcementModes ?? [legacy]).filter((other) => other === legacy) }),
      ...(query.softDeleted && { includeDeleted: true }),
      syncState: syncState === "true" ? "staged" : syncState
    })
  ).pipe(
    Effect.flatMap((page) =>
      Effect.map(risksOf(call.orgId, page.items, { representation }), (riskOf) =>
        inBatches(mapPage(page, (workload) => ({ workload, risks: riskOf(workload.id) })))
      )
    )
  )
}

const creation = (body: WorkloadBody, strictSpec = false) => {
  const missing = strictSpec ? missingName(body) : undefined
  return missing === undefined ? Either.right(fieldsOf(body)) : Either.left(missing)
}

const deletionProblem = (error: EngineError | ApiError, place: Place): Problem => {
  const problem = problemOf(error, place)
  const isMissing = problem.token === "not_found_error" || problem.token === "invalid_uri"
  return isMissing ? { token: "not_found_error", message: "Not found" } : problem
}

export const workloads = implement("workloads", workloadsApi, {
  list,
  get: ({ orgId, params, query: { staged, representation } }) =>
    Effect.gen(function* () {
      const workload = yield* use(({ get }) => get(orgId, params.id))
      const riskOf = yield* risksOf(orgId, [workload], { representation, isAlone: true })
      const record = presentWorkloadInFull(workload, riskOf(workload.id))
      return staged ? { ...record, stagedPolicy: yield* (yield* Agents).stagedPolicy(orgId, params.id) } : record
    }),
  create: ({ orgId, body, strictSpec }) =>
    Effect.flatMap(creation(body, strictSpec), (input) => use(({ create }) => create(orgId, input))).pipe(
      Effect.map(presentWorkloadInFull)
    ),
  update: ({ orgId, params, body, conditions }) =>
    use(({ update }) => update(orgId, params.id, patchFrom(body), conditions)),
  delete: ({ orgId, params, conditions }) => use((service) => service.delete(orgId, params.id, conditions)),

  bulkCreate: (call) =>
    runBulk(
      call.body.map(({ json, value }) => ({
        json,
        value: Either.flatMap(value, (body) => creation(body, call.strictSpec))
      })),
      (inputs) => use(({ bulkCreate }) => bulkCreate(call.orgId, inputs))
    ).pipe(Effect.map(statusesOf(call, "workload", "created"))),
  bulkUpdate: (call) =>
    runBulk(call.body, (items) => {
      const updates = items.map(({ href, updatedAt, ...body }) => ({
        workload: href ?? { externalDataSet: body.externalDataSet, externalDataReference: body.externalDataReference },
        patch: patchFrom(body),
        basedOn: updatedAt
      }))
      return use(({ bulkUpdate }) => bulkUpdate(call.orgId, updates))
    }).pipe(Effect.map(statusesOf(call, "workload", "updated"))),
  bulkDelete: (call) =>
    runBulk(call.body, (keys) => use(({ bulkDelete }) => bulkDelete(call.orgId, keys))).pipe(
      Effect.map(
        Arr.flatMap(({ href = null, result }) =>
          Either.isLeft(result) ? [{ href, errors: [deletionProblem(result.left, call)] }] : []
        )
      )
    ),

  setLabels: ({ orgId, body: { deleteExistingKeys, deleteExisting, ...body } }) =>
    use(({ relabel }) => relabel(orgId, { ...body, removeKeys: deleteExistingKeys, removeOthers: deleteExisting })),
  removeLabels: ({ orgId, body }) =>
    use(({ relabel }) =>
      relabel(orgId, { workloads: body.workloads, removeKeys: body.labelKeys, removeLabels: body.labels })
    )
})

const interfacesOf = (workload: ShownWorkload) =>
  presentInterfaces(workload).map((entry) => ({
    ...entry,
    href: { kind: "interface", id: entry.name, parent: workload.id }
  }))

/** A deleted workload can be read, but has nothing below it. */
const liveInterfaces = (...[orgId, id]: Parameters<Workloads["get"]>) =>
  use(({ get }) => get(orgId, id)).pipe(
    Effect.filterOrFail(
      ({ deletedAt }) => deletedAt === null,
      () => new NotFound({ kind: "workload", id })
    ),
    Effect.map(interfacesOf)
  )

export const interfaces = implement("workload_interfaces", interfacesApi, {
  list: ({ orgId, params, query }) => Effect.map(liveInterfaces(orgId, params.id), (all) => pageByName(all, query)),
  get: ({ orgId, params }) =>
    Effect.flatMap(liveInterfaces(orgId, params.id), (all) =>
      Either.fromNullable(
        all.find(({ name }) => name === params.name),
        () => new NotFound({ kind: "interface", id: params.name })
      )
    ),
  create: ({ orgId, params, body }) =>
    use(({ addInterface }) => addInterface(orgId, params.id, body)).pipe(
      Effect.flatMap((workload) => Effect.orDie(Arr.last(interfacesOf(workload))))
    ),
  delete: ({ orgId, params }) => use(({ removeInterface }) => removeInterface(orgId, params.id, params.name))
})
