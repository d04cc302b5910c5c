import type { Group } from "../operations/Group.js"
import { trafficCollector } from "../traffic/collector.js"
import { traffic } from "../traffic/handlers.js"

export const trafficGroups: ReadonlyArray<Group> = [traffic, trafficCollector]
