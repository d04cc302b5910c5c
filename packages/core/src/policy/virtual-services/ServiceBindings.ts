import { Effect, Struct } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import { exactlyOneOf } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid } from "../../base/schema/parse.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { ContainerWorkloadId } from "../../records/containers.js"
import {
  type ServiceBinding,
  ServiceBindingId,
  ServiceBindingInput,
  serviceBindingKind,
  VirtualServiceId,
  virtualServiceKind
} from "../../records/virtual-services.js"
import { WorkloadId, workloadKind } from "../../records/workloads.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import { bulk, bulkCreate, type BulkResult } from "../../store/resources/bulk.js"
import { crud, type Crud, extending, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { externalDataFilters, refersTo } from "../../store/resources/filters.js"
import { asGiven, Resource } from "../../store/resources/Resource.js"

export const serviceBindings = new Resource({
  kind: serviceBindingKind,
  capability: "virtual_services",
  input: ServiceBindingInput,
  id: (tx) => ServiceBindingId.make(tx.uuid()),
  build: (fields, making) => {
    const complaint = exactlyOneOf(fields, ["workload", "containerWorkload"])
    return complaint === undefined ? asGiven(fields, making) : invalid([], complaint)
  },
  within: ({ virtualService }, reach, { view }) =>
    reach.coversLabels(view.table(virtualServiceKind.active).get(virtualService)?.labels ?? []),
  filters: {
    ...externalDataFilters,
    virtualService: refersTo(VirtualServiceId, (binding: ServiceBinding) => [binding.virtualService]),
    workload: refersTo(WorkloadId, (binding: ServiceBinding) => [binding.workload]),
    containerWorkload: refersTo(ContainerWorkloadId, (binding: ServiceBinding) => [binding.containerWorkload])
  },
  details: (binding, reading) => {
    const bound = binding.workload && reading.view.table(workloadKind).get(binding.workload)
    const workload = bound && workloads.may(reading, "read", bound) ? bound : undefined
    return { workloadName: workload?.name ?? null, workloadHostname: workload?.hostname ?? null }
  }
})

export interface ShownServiceBinding extends ShownBy<typeof serviceBindings> {}
export interface ServiceBindingQuery extends QueryOf<typeof serviceBindings> {}

type Operations = Crud<ServiceBindingId, ShownServiceBinding, ServiceBindingQuery, ServiceBindingInput>

/** Which workloads and pods run which virtual services. A binding needs an active virtual service, and takes effect at once. */
export class ServiceBindings extends Effect.Service<ServiceBindings>()("firebreak/ServiceBindings", {
  effect: Effect.map(Store, (store) =>
    extending<Omit<Operations, "update">>(Struct.omit(crud(store, serviceBindings), "update"))({
      /** Binds many workloads to virtual services, with a result for each. */
      bulkCreate: (
        orgId: OrgId,
        inputs: ReadonlyArray<ServiceBindingInput>
      ): Write<ReadonlyArray<BulkResult<ServiceBindingId>>, InvalidInput> =>
        bulk(store, orgId, inputs, bulkCreate(serviceBindings, "service_binding.create"))
    })
  )
}) {}
