import type { Group } from "../operations/Group.js"

export const reportsGroups: ReadonlyArray<Group> = []
