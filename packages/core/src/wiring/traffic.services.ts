import { startTimer } from "../runtime/exclusive.js"
import { TrafficCollector } from "../traffic/TrafficCollector.js"
import { Flows } from "../traffic/Flows.js"
import { expireFlows } from "../traffic/retention.js"

export const trafficServices = { flows: Flows, trafficCollector: TrafficCollector }

export const trafficBackground = startTimer("expire_flows", "1 hour", expireFlows)
