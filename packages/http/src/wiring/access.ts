import type { Group } from "../operations/Group.js"

export const accessGroups: ReadonlyArray<Group> = []
