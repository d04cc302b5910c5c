// Which agents a change of certificate would cut off. TLS does not tell a server what its client trusts, so agents say:
//
// 1. At its start, and every hour or two, an agent reports the fingerprints of the certificates that it has saved.
// 2. The server stores that in `Presence`, and answers with the authority, which the agent saves and reports in turn.
// 3. Before a server presents something else, `strandedAmong` holds the change against those reports. An agent that
//    has made none, as those of release 0.1.0 never do, counts as trusting only what has been presented so far.
import { Array as Arr, Clock, Effect, Schema } from "effect"
import type { Refusal, StorageError } from "../../base/errors.js"
import { list, text } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { Presence } from "../../base/storage/Presence.js"
import type { Snapshot } from "../../records/catalog/Snapshot.js"
import { View } from "../../records/catalog/View.js"
import { orgViews } from "../../records/org-views.js"
import { type Workload, workloadKind } from "../../records/workloads.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import { callingWorkload } from "../agents/identity.js"
import { readAuthority, selfSignedInUse } from "./record.js"

/** For each agent that has reported, it holds the issuers that the agent trusts, with spaces between them. */
export const trustSpace = "authority/agents"

/** An issuer is named by its fingerprint. This stands for any that Firebreak did not make, such as that of a proxy. */
export const otherIssuer = "other"

const keyOf = (orgId: OrgId, agent: number): string => `${orgId}/${agent}`

export const TrustReport = Schema.Struct({
  /** The SHA-256 fingerprints, in lower-case hex, of the certificates that the agent has saved to trust. */
  trusted: list(text(64, 64), { max: 1000 })
})

const parseReport = parse(TrustReport)

export interface TrustInput extends Schema.Schema.Encoded<typeof TrustReport> {}

export interface AuthorityCertificates {
  readonly certificates: ReadonlyArray<string>
}

/** Notes what the calling agent trusts, and gives it the PEM certificates that let it reach every server. */
export const takeTrustReport =
  (store: Store, presence: Presence["Type"]) =>
  (input: TrustInput): Read<AuthorityCertificates, Refusal> =>
    Effect.gen(function* () {
      const caller = yield* CurrentCaller
      const { agent } = yield* callingWorkload(new View(yield* store.unchecked.snapshot, caller.homeOrg), caller)
      const { trusted } = yield* parseReport(input)
      const record = yield* Effect.provideService(readAuthority, Presence, presence)
      if (record === null) return { certificates: [] }
      const ours = new Set([record.authority, ...record.selfSigned].map((each) => each.fingerprint))
      // An agent that has saved no certificate trusts those of its system.
      const issuers = Arr.dedupe(trusted.map((each) => (ours.has(each) ? each : otherIssuer))).join(" ") || otherIssuer
      yield* presence.write(trustSpace, new Map([[keyOf(caller.homeOrg, agent.id), issuers]]))
      const inUse = selfSignedInUse(record, yield* Clock.currentTimeMillis)
      return { certificates: [record.authority, ...inUse].map(({ pem }) => pem) }
    })

interface PairedHost {
  readonly orgId: OrgId
  readonly key: string
  readonly workload: Workload
}

export const pairedIn = (snapshot: Snapshot): Array<PairedHost> =>
  orgViews(snapshot).flatMap((view) =>
    view
      .table(workloadKind)
      .allLive()
      .flatMap((workload) =>
        workload.agent?.paired ? [{ orgId: view.orgId, key: keyOf(view.orgId, workload.agent.id), workload }] : []
      )
  )

/** The hosts that trust one of the `former` issuers and not the `next`. */
export const strandedAmong = (
  hosts: ReadonlyArray<PairedHost>,
  former: ReadonlyArray<string>,
  next: string
): Effect.Effect<Array<PairedHost>, StorageError, Presence> =>
  Effect.gen(function* () {
    const reports = yield* (yield* Presence).read(trustSpace)
    return hosts.filter(({ key }) => {
      const trusted = reports.get(key)?.split(" ") ?? former
      return !trusted.includes(next) && trusted.some((issuer) => former.includes(issuer))
    })
  })

/** The hosts of all orgs whose agents call a server. It checks no permission. */
export const pairedHosts: Effect.Effect<Array<PairedHost>, StorageError, Store> = Effect.flatMap(Store, (store) =>
  Effect.map(store.unchecked.latest, pairedIn)
)

const mostNamed = 50

/** Such as "web-1, db-1 and 3 more", where `total` counts hosts that are not to be named too. */
export const hostNamesOf = (hosts: ReadonlyArray<PairedHost>, total = hosts.length): string => {
  const names = hosts.slice(0, mostNamed).map(({ workload }) => workload.hostname ?? workload.name ?? workload.id)
  if (names.length === 0) return `${total} in other orgs`
  return names.join(", ") + (total > names.length ? ` and ${total - names.length} more` : "")
}
