import { Effect, Either, Schema } from "effect"
import { Store } from "../catalog/Store.js"
import { draftCrud, policyResource } from "../provisioning/drafts.js"
import { describedFilters, equals, externalDataFilters } from "../resources/filters.js"
import { noDetails } from "../resources/Resource.js"
import { entriesIn, portFilter, protocolFilter } from "./filters.js"
import { allServices, type Service, ServiceId, ServiceInput, serviceKind, withoutEmptyRange } from "./model.js"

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

/** Named sets of protocols and ports. */
export class Services extends Effect.Service<Services>()("firebreak/Services", {
  dependencies: [Store.Default],
  effect: Effect.map(Store, (store) => draftCrud(store, services))
}) {}
