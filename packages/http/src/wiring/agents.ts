import type { Group } from "../operations/Group.js"

export const agentsGroups: ReadonlyArray<Group> = []
