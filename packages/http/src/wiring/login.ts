import type { Group } from "../operations/Group.js"

export const loginGroups: ReadonlyArray<Group> = []
