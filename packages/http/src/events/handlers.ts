import { Events, ServerIdentity, type ShownEvent, SyslogDestinations } from "@firebreak/core"
import { paced } from "@firebreak/core/internal"
import { Effect, Stream } from "effect"
import { implement } from "../operations/Group.js"
import { resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { hrefOf } from "../wire/hrefs.js"
import { eventLimits, eventsApi, syslogDestinationsApi } from "./api.js"
import { wireEvents, writeEvent } from "./record.js"

const severities = { info: "info", informational: "info", warning: "warning", err: "err", error: "err" } as const

export const events = implement("events", eventsApi, {
  list: ({ orgId, isExport, query: { severity, limit, ...filters } }) =>
    Effect.gen(function* () {
      const { fqdn } = yield* ServerIdentity
      const page = yield* (yield* Events).scan(orgId, {
        ...filters,
        severity: severity && severities[severity],
        limit: isExport ? limit : Math.min(limit ?? eventLimits.byDefault, eventLimits.atMost)
      })
      const records = (batch: ReadonlyArray<ShownEvent>) => paced(() => wireEvents(batch, fqdn))
      return { ...page, items: yield* records(page.items), more: page.more && Stream.mapEffect(page.more, records) }
    }),
  get: ({ orgId, params }) =>
    Effect.gen(function* () {
      const { fqdn } = yield* ServerIdentity
      const event = yield* (yield* Events).get(orgId, params.id)
      return yield* paced(() => writeEvent(event, fqdn))
    }),
  getSettings: (call) =>
    Effect.flatMap(Events, ({ settings, settingsRevision }) =>
      Effect.all([settings(call.orgId), settingsRevision(call.orgId)])
    ).pipe(
      Effect.map(([settings, revision]) => ({
        ...settings,
        revision,
        href: hrefOf(call, { kind: "event_settings", id: 1 })
      }))
    ),
  updateSettings: ({ orgId, body, conditions }) =>
    Effect.flatMap(Events, (service) => service.updateSettings(orgId, body, conditions))
})

export const syslogDestinations = implement(
  "syslog_destinations",
  syslogDestinationsApi,
  resourceHandlers(SyslogDestinations, presented)
)
