import { Effect, Either, Schema } from "effect"
import {
  allServices,
  type Service,
  ServiceId,
  ServiceInput,
  serviceKind,
  withoutEmptyRange
} from "../../records/services.js"
import { Store } from "../../store/catalog/Store.js"
import type { QueryOf, ShownBy } from "../../store/resources/crud.js"
import { describedFilters, equals, externalDataFilters } from "../../store/resources/filters.js"
import { noDetails } from "../../store/resources/Resource.js"
import { draftCrud, type DraftCrud, policyResource } from "../../store/versions/drafts.js"
import type { AtVersion } from "../../store/versions/history.js"
import { entriesIn, portFilter, protocolFilter } from "./filters.js"

export const services = policyResource({
  kind: serviceKind,
  capability: "objects",
  input: ServiceInput,
  id: (tx) => ServiceId.make(tx.serial(serviceKind)),
  isBuiltIn: ({ id }) => id === allServices,
  build: (fields, { stored }) =>
    Either.right({
      ...fields,
      servicePorts: fields.servicePorts.map(withoutEmptyRange),
      windowsServices: fields.windowsServices.map(withoutEmptyRange),
      ...stored
    }),
  filters: {
    ...describedFilters,
    ...externalDataFilters,
    port: portFilter((service: Service, view) => entriesIn(view, [service.id])),
    proto: protocolFilter((service: Service, view) => entriesIn(view, [service.id])),
    isRansomware: equals(Schema.Boolean, (service: Service) => Boolean(service.riskDetails?.ransomware))
  },
  details: noDetails
})

export interface ShownService extends ShownBy<typeof services> {}
export interface ServiceQuery extends QueryOf<typeof services>, AtVersion {}

type Operations = DraftCrud<ServiceId, ShownService, ServiceQuery, ServiceInput>

/** Named sets of protocols and ports. */
export class Services extends Effect.Service<Services>()("firebreak/Services", {
  effect: Effect.map(Store, (store): Operations => draftCrud(store, services))
}) {}
