import { Clock, Effect } from "effect"
import type { StorageError } from "../../base/errors.js"
import { dayMillis, hourMillis, timestampOf } from "../../base/runtime/time.js"
import { firstOrg } from "../../base/schema/ids.js"
import { Presence } from "../../base/storage/Presence.js"
import { heldTimers } from "../../inventory/agents/silence.js"
import { hostNamesOf, pairedIn, strandedAmong } from "../../inventory/authority/agents.js"
import { readAuthority, selfSignedInUse } from "../../inventory/authority/record.js"
import { describeChange, visible } from "../../policy/provisioning/changes.js"
import { pendingSinceUpgrade } from "../../policy/provisioning/upgrade.js"
import { listenOnlySince } from "../../store/catalog/listen-only.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { flowLosses, type Losses } from "../../traffic/retention.js"
import { failingDestinations } from "../events/syslog/progress.js"
import { warning } from "./assess.js"
import type { HealthNotice } from "./model.js"
import { pairingAuthorityNotices } from "./pairing-authorities.js"

type Notices = Effect.Effect<Array<HealthNotice>, StorageError, Presence>

const listenOnly: HealthNotice = {
  status: "normal",
  token: "listen_only_mode",
  message: "The server is in listen-only mode, and takes no changes"
}

const mostNamed = 10

const upgradeNotices = (reading: Reading): Array<HealthNotice> => {
  const changes = visible(reading, pendingSinceUpgrade(reading.view)).map(describeChange)
  if (changes.length === 0) return []
  const names = changes.slice(0, mostNamed).map(({ kind, name }) => `${kind} "${name}"`)
  const more = changes.length > mostNamed ? ` and ${changes.length - mostNamed} more` : ""
  const message = "These objects have values that did nothing before the upgrade, and that wait in the draft"
  return [
    warning("upgrade_changes_pending", `${message}. Preview, and provision or revert: ${names.join(", ")}${more}`)
  ]
}

const flowLimitNotice = ([orgId, { detailDay, bucketHour }]: readonly [number, Losses]): HealthNotice => {
  const cause = `Org ${orgId} has reached its limit of flow records`
  const [day, hour] = [timestampOf(detailDay * dayMillis).slice(0, 10), timestampOf(bucketHour * hourMillis)]
  return bucketHour > 0
    ? warning("flows_dropped", `${cause}, and has lost its flows from before ${hour}`)
    : warning("flow_detail_dropped", `${cause}. It has every connection, but counts those before ${day} by whole days`)
}

/** What one org is told beside the state of the servers. Only the first org hears of other orgs' agents and flows. */
export const noticesFor = ({ view, access }: Reading): Notices =>
  Effect.map(
    Effect.all([heldTimers, failingDestinations(view), flowLosses, Clock.currentTimeMillis]),
    ([holds, failing, losses, nowMillis]) => [
      ...holds
        .filter(({ orgId }) => view.orgId === firstOrg || orgId === view.orgId)
        .map(({ orgId, silent, fleet }) =>
          warning(
            "agent_offline_timer_held",
            `${silent} of ${fleet} agents of org ${orgId} fell silent together, so none is being marked offline`
          )
        ),
      ...failing.map(({ id, message }) => {
        // The cause names the collector, which not every role may read.
        const cause = access.reach(["event_settings", "read"]) === null ? "" : `: ${message}`
        return warning("syslog_undelivered", `Syslog destination ${id} gets nothing${cause}`)
      }),
      ...[...losses].filter(([orgId]) => view.orgId === firstOrg || orgId === view.orgId).map(flowLimitNotice),
      ...upgradeNotices({ view, access }),
      ...pairingAuthorityNotices({ view, access }, nowMillis),
      ...(listenOnlySince(view) === null ? [] : [listenOnly])
    ]
  )

/** A caller is told of the hosts that they may read. The first org's global roles also get a count of other orgs'. */
export const pinnedNotices = ({ view, access }: Reading): Notices =>
  Effect.gen(function* () {
    const record = yield* readAuthority
    const inUse = selfSignedInUse(record, yield* Clock.currentTimeMillis)
    const reach = access.reach(["workloads", "read"])
    if (record === null || inUse.length === 0 || reach === null) return []
    const former = inUse.map(({ fingerprint }) => fingerprint)
    const pinned = yield* strandedAmong(pairedIn(view.snapshot), former, record.authority.fingerprint)
    const own = pinned.filter(({ orgId, workload }) => orgId === view.orgId && reach.coversLabels(workload.labels))
    const total = view.orgId === firstOrg && access.reach(["events", "read"]) !== null ? pinned.length : own.length
    if (total === 0) return []
    const expiry = timestampOf(Math.min(...inUse.map(({ expiresMillis }) => expiresMillis)))
    const message = `Upgrade these agents, which trust only a self-signed certificate that expires at ${expiry}`
    return [warning("agents_pinned", `${message}: ${hostNamesOf(own, total)}`)]
  })
