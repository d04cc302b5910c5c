import type { Kind } from "../catalog/Kind.js"
import { listenOnlyKind } from "../catalog/listen-only.js"
import { eventSettingsKind } from "../events/settings.js"
import { syslogDestinationKind } from "../events/syslog/model.js"
import { thresholdsKind } from "../health/thresholds.js"

export const eventsKinds: ReadonlyArray<Kind> = [
  eventSettingsKind,
  syslogDestinationKind,
  listenOnlyKind,
  thresholdsKind
]
