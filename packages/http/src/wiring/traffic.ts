import { jobs } from "../jobs/handlers.js"
import type { Group } from "../operations/Group.js"
import { trafficCollector } from "../traffic/collector.js"
import { traffic } from "../traffic/handlers.js"
import { trafficQueries } from "../traffic/queries.handlers.js"

export const trafficGroups: ReadonlyArray<Group> = [traffic, ...trafficQueries, trafficCollector, jobs]
