import { Array as Arr, Clock, Effect, Either, Record, Schema } from "effect"
import type { OrRefusal, Refusal } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import { paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { LongText } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { type ActivationType, AgentId } from "../../records/agents.js"
import { rowsPerStep } from "../../records/catalog/Selections.js"
import { notFound, View } from "../../records/catalog/View.js"
import { agentIndex, managedIndex, WorkloadId, workloadKind } from "../../records/workloads.js"
import type { EventType } from "../../store/audit/types.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { bulk, type BulkResult } from "../../store/resources/bulk.js"
import { criteriaOf, mapPage, type Page, querySchema, selecting } from "../../store/resources/listing.js"
import { type Conditions } from "../../store/resources/revise.js"
import { HeartbeatStore } from "../agents/last-heartbeats.js"
import { agentAsLastHeard, LiveView, needsHeartbeats } from "../agents/live.js"
import { correctMarks } from "../agents/marks.js"
import { WorkloadIds } from "../workloads/edits.js"
import { workloads } from "../workloads/resource.js"
import { requireVen, updateVen, upgradeVen } from "./edits.js"
import { facetFields, type VenAt, venFilters } from "./filters.js"
import { type Condition, conditionsOf, Upgrade, type Ven, venOf, VenPatch } from "./model.js"

export interface ShownVen extends Ven {
  readonly workload: ReturnType<typeof workloads.show>
  readonly activationType: ActivationType
  readonly conditions: ReadonlyArray<Condition>
}

export const VenQuery = querySchema(venFilters, { includeDeleted: Schema.optional(Schema.Boolean) })
const text = { text: Schema.optional(LongText) }
export const VenSearch = querySchema(venFilters, text)
export const FacetQuery = querySchema(venFilters, { ...text, facet: Schema.Literal(...Record.keys(facetFields)) })

const parseQuery = parse(VenQuery)
const parseSearch = parse(VenSearch)
const parseFacetQuery = parse(FacetQuery)
const parsePatch = parse(VenPatch)
const parseUpgrade = parse(Upgrade)
const parseIds = parse(WorkloadIds)
const parseId = parse(WorkloadId)
const permission = ["workloads", "write"] as const

const hasPart = (part: string | undefined): ((text: string | null) => text is string) => {
  const wanted = part?.toLowerCase() ?? ""
  return (text): text is string => text !== null && text.toLowerCase().includes(wanted)
}

export interface VenListQuery extends Schema.Schema.Type<typeof VenQuery> {}
export interface UpgradeRequest extends Schema.Schema.Encoded<typeof Upgrade> {}
export interface VenSearchQuery extends Schema.Schema.Type<typeof VenSearch> {}
export interface VenFacetQuery extends Schema.Schema.Type<typeof FacetQuery> {}

/** Agents as resources of their own. A caller sees and changes those of the workloads that it may. */
export class Vens extends Effect.Service<Vens>()("firebreak/Vens", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    const heartbeats = yield* HeartbeatStore.make

    const read = (orgId: OrgId): Read<Reading> => store.read(orgId, ["workloads", "read"])

    const presenterOf = (reading: Reading, vens: ReadonlyArray<Ven>) =>
      Effect.zipWith(heartbeats.read(reading.view.orgId, vens), Clock.currentTimeMillis, (heard, nowMillis) => {
        const view = new LiveView(reading.view, heard, server)
        return (ven: Ven): ShownVen => ({
          workload: workloads.show(reading, ven.workload),
          agent: agentAsLastHeard(view, ven.agent),
          status: ven.status,
          activationType: ven.agent.activationType,
          conditions: conditionsOf(ven, nowMillis)
        })
      })

    const showPage = (reading: Reading, page: Page<Ven>): Read<Page<ShownVen>> =>
      Effect.map(presenterOf(reading, page.items), (show) => mapPage(page, show))

    const getOne = (orgId: OrgId, find: (view: View) => OrRefusal<Ven>): Read<ShownVen, Refusal> =>
      Effect.gen(function* () {
        const reading = yield* read(orgId)
        const ven = yield* find(reading.view)
        yield* workloads.authorize(reading, "read", ven.workload)
        return (yield* presenterOf(reading, [ven]))(ven)
      })

    /** The VENs that pass a query's filters, and how many there are to choose from. */
    const matching = (reading: Reading, query: VenListQuery, limit?: number): Read<Page<VenAt>> =>
      Effect.gen(function* () {
        const nowMillis = yield* Clock.currentTimeMillis
        const { view } = reading
        const table = view.table(workloadKind)
        const wantsFormer = query.status === "uninstalled" || query.includeDeleted
        const visible: Array<VenAt> = []
        let seen = 0
        yield* paced(function* () {
          for (const workload of wantsFormer ? table.values() : table.find(managedIndex)) {
            const ven = query.status !== "uninstalled" || workload.agent === null ? venOf(workload) : undefined
            if (ven && workloads.may(reading, "read", workload)) visible.push({ nowMillis, ...ven })
            if (++seen % rowsPerStep === 0) yield
          }
        })
        const live = needsHeartbeats(query) ? new LiveView(view, yield* heartbeats.read(view.orgId), server) : view
        const found = yield* paced(() =>
          selecting(visible, criteriaOf<VenAt>(venFilters, query), { view: live, limit })
        )
        return { ...found, total: visible.length }
      })

    const updateAll = (
      orgId: OrgId,
      event: EventType,
      ids: ReadonlyArray<WorkloadId>,
      input: VenPatch,
      conditions?: Conditions
    ): Write<void, Refusal> =>
      store
        .write(orgId, { permission, event }, (tx) =>
          Either.gen(function* () {
            const patch = yield* parsePatch(input)
            for (const id of new Set(ids)) yield* updateVen(tx, id, patch, conditions)
          })
        )
        .pipe(Effect.tap(() => correctMarks(store, heartbeats, orgId, ids)))

    return {
      /** Lists the agents that pass the query's filters, as the PCE's VENs. */
      list: (orgId: OrgId, input: VenListQuery = {}): Read<Page<ShownVen>, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* read(orgId)
          const query = yield* parseQuery(input)
          return yield* showPage(reading, yield* matching(reading, query, query.limit))
        }),

      /** Gives the VEN of a workload. An uninstalled one is found too, until its workload pairs again. */
      get: (orgId: OrgId, id: WorkloadId): Read<ShownVen, Refusal> => getOne(orgId, (view) => requireVen(view, id)),

      /** An installed VEN, by the number that older clients know it by. */
      byAgentId: (orgId: OrgId, id: AgentId): Read<ShownVen, Refusal> =>
        getOne(orgId, (view) => {
          const workload = Schema.is(AgentId)(id) ? view.table(workloadKind).first(agentIndex(id)) : undefined
          return Either.fromNullable(workload && venOf(workload), () => notFound("agent", id))
        }),

      /** The VENs whose name or hostname holds the text. */
      autocomplete: (orgId: OrgId, input: VenSearchQuery = {}): Read<Page<ShownVen>, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* read(orgId)
          const query = yield* parseSearch(input)
          const { items, total } = yield* matching(reading, query)
          const fits = hasPart(query.text)
          const found = items.filter(({ agent, workload }) => fits(agent.name ?? "") || fits(workload.hostname))
          return yield* showPage(reading, { items: found.slice(0, query.limit), matched: found.length, total })
        }),

      /** The distinct values of one field that hold the text, in order, among the VENs that the filters keep. */
      facets: (orgId: OrgId, input: VenFacetQuery): Read<Page<string>, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* read(orgId)
          const query = yield* parseFacetQuery(input)
          const { items } = yield* matching(reading, query)
          const values = [...new Set(items.flatMap((ven) => facetFields[query.facet](ven)))]
          const found = values.filter(hasPart(query.text)).sort()
          return { items: found.slice(0, query.limit), matched: found.length, total: found.length }
        }),

      /** Changes the fields of a VEN that the patch gives. */
      update: (orgId: OrgId, id: WorkloadId, patch: VenPatch, conditions?: Conditions): Write<void, Refusal> =>
        updateAll(orgId, "ven.update", [id], patch, conditions),

      /** Changes all of the VENs or none. */
      updateMany: (orgId: OrgId, ids: ReadonlyArray<WorkloadId>, patch: VenPatch): Write<void, Refusal> =>
        Effect.flatMap(parseIds(ids), (checked) => updateAll(orgId, "vens.update", checked, patch)),

      /** Tells agents, in their next heartbeat, which release to install. Firebreak itself serves no packages. */
      upgrade: (orgId: OrgId, input: UpgradeRequest): Write<ReadonlyArray<BulkResult<WorkloadId>>, Refusal> =>
        Effect.gen(function* () {
          const { vens, ...order } = yield* parseUpgrade(input)
          const results = yield* Effect.forEach(Arr.chunksOf(vens, limits.bulkItems), (ids) =>
            bulk(store, orgId, ids, {
              permission,
              event: "vens.upgrade",
              parse: parseId,
              apply: (tx, id) => upgradeVen(tx, id, order)
            })
          )
          return results.flat()
        })
    }
  })
}) {}
