import { events, syslogDestinations } from "../events/handlers.js"
import type { Group } from "../operations/Group.js"

export const eventsGroups: ReadonlyArray<Group> = [events, syslogDestinations]
