import { Services } from "@firebreak/core"
import { mapPage } from "@firebreak/core/internal"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { capped, resourceHandlers } from "../operations/resource.js"
import { protectionOf } from "../ransomware/service-risks.js"
import { nullWhenEmpty, presented } from "../wire/common.js"
import { servicesApi } from "./api.js"

const handlers = resourceHandlers(Services, (service) => {
  const windowsServices = nullWhenEmpty(service.windowsServices)
  const windowsEgressServices = nullWhenEmpty(service.windowsEgressServices)
  const servicePorts =
    windowsServices || windowsEgressServices ? nullWhenEmpty(service.servicePorts) : service.servicePorts
  return { ...presented(service), descriptionUrl: null, servicePorts, windowsServices, windowsEgressServices }
})

export const services = implement("services", servicesApi, {
  ...handlers,
  list: ({ query: { includeRansomwareProtectionPercent, ...query }, ...call }) => {
    const page = handlers.list(capped({ ...call, query }))
    if (!includeRansomwareProtectionPercent) return page
    return Effect.zipWith(page, protectionOf(call.orgId), (found, protect) => mapPage(found, (item) => protect(item)))
  }
})
