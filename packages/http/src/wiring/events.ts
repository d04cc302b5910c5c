import { events, syslogDestinations } from "../events/handlers.js"
import { metrics } from "../metrics/handlers.js"
import type { Group } from "../operations/Group.js"

export const eventsGroups: ReadonlyArray<Group> = [events, syslogDestinations, metrics]
