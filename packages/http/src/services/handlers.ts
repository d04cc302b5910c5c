import { Services } from "@firebreak/core"
import { implement } from "../operations/Group.js"
import { capped, resourceHandlers } from "../operations/resource.js"
import { nullWhenEmpty, presented } from "../wire/common.js"
import { servicesApi } from "./api.js"

const handlers = resourceHandlers(Services, (service) => {
  const windowsServices = nullWhenEmpty(service.windowsServices)
  const windowsEgressServices = nullWhenEmpty(service.windowsEgressServices)
  const servicePorts =
    windowsServices || windowsEgressServices ? nullWhenEmpty(service.servicePorts) : service.servicePorts
  return { ...presented(service), descriptionUrl: null, servicePorts, windowsServices, windowsEgressServices }
})

export const services = implement("services", servicesApi, { ...handlers, list: (call) => handlers.list(capped(call)) })
