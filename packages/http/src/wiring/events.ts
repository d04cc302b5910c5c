import type { Group } from "../operations/Group.js"

export const eventsGroups: ReadonlyArray<Group> = []
