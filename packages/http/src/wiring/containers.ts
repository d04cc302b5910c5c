import type { Group } from "../operations/Group.js"

export const containersGroups: ReadonlyArray<Group> = []
