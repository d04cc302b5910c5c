import type { Group } from "../operations/Group.js"

export const trafficGroups: ReadonlyArray<Group> = []
