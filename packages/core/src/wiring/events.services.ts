import { Events } from "../events/Events.js"
import { startRetention } from "../events/retention.js"
import { SyslogDestinations } from "../events/syslog/SyslogDestinations.js"
import { Health } from "../health/Health.js"

export const eventsServices = { events: Events, syslogDestinations: SyslogDestinations, health: Health }

export const eventsBackground = startRetention
