import { Effect, Either, Schema } from "effect"
import type { Refusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { labelsOf } from "../../records/labels.js"
import { workloadKind } from "../../records/workloads.js"
import { changeOf } from "../../store/audit/events.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import { crud, type Crud, extending, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import {
  describedFilters,
  equals,
  externalDataFilters,
  FilterText,
  labelled,
  where
} from "../../store/resources/filters.js"
import { checkReferences } from "../../store/resources/integrity.js"
import { noDetails, type Patch, Resource } from "../../store/resources/Resource.js"
import type { Conditions } from "../../store/resources/revise.js"
import { checkOnePerKey } from "../labels/rules.js"
import { workloads } from "../workloads/resource.js"
import { mintKey, revokeKeys } from "./keys.js"
import {
  locksLabel,
  PairingKeyInput,
  type PairingProfile,
  PairingProfileId,
  PairingProfileInput,
  pairingProfileKind
} from "./model.js"

export const pairingProfiles = new Resource({
  kind: pairingProfileKind,
  capability: "pairing",
  input: PairingProfileInput,
  id: (tx) => PairingProfileId.make(tx.serial(pairingProfileKind)),
  fixed: ["venType"],
  build: (fields, { tx, stored, previous }) =>
    Either.map(checkOnePerKey(tx.view, fields.labels), () => ({
      isDefault: stored.id === 1,
      totalUseCount: 0,
      lastPairingAt: null,
      lastPairingKeyGeneratedAt: null,
      lastPairingKeyGeneratedBy: null,
      ...previous,
      ...fields,
      ...stored
    })),
  // A host may ask for any label of an unlocked key, so only the locked labels keep a profile's hosts within a scope.
  within: (profile, reach, { action, view }) =>
    reach.coversLabels(
      labelsOf(view, profile.labels).flatMap(({ id, key }) => (action === "read" || locksLabel(profile, key) ? id : []))
    ),
  filters: {
    ...describedFilters,
    ...externalDataFilters,
    /** Null finds the profiles that name no release. */
    agentSoftwareRelease: where(Schema.NullOr(FilterText), ({ agentSoftwareRelease: release }: PairingProfile, part) =>
      part === null ? release === null : (release ?? "").toLowerCase().includes(part.toLowerCase())
    ),
    venType: equals(PairingProfileInput.fields.venType.from, (profile: PairingProfile) => profile.venType),
    labels: labelled((profile: PairingProfile) => [profile.labels])
  },
  details: noDetails,
  onDelete: ({ id }, tx) => Either.right(revokeKeys(tx, id))
})

const parseKeyInput = parse(PairingKeyInput)

export type PairingProfilePatch = Patch<PairingProfileInput> | ((current: PairingProfile) => Patch<PairingProfileInput>)

export interface ShownPairingProfile extends ShownBy<typeof pairingProfiles> {}
export interface PairingProfileQuery extends QueryOf<typeof pairingProfiles> {}

type Operations = Crud<PairingProfileId, ShownPairingProfile, PairingProfileQuery, PairingProfileInput>

export interface NewPairingKey {
  readonly activationCode: string
}

/** The terms on which hosts may pair, and the keys with which they do. */
export class PairingProfiles extends Effect.Service<PairingProfiles>()("firebreak/PairingProfiles", {
  effect: Effect.map(Store, (store) =>
    extending<Operations>(crud(store, pairingProfiles))({
      /**
       * Changes the fields of a profile that the patch gives. A function is given the profile as it stands under the
       * write lock.
       */
      update: (
        orgId: OrgId,
        id: PairingProfileId,
        patch: PairingProfilePatch,
        conditions?: Conditions
      ): Write<ShownPairingProfile, Refusal> =>
        store.write(orgId, pairingProfiles.operation("update"), (tx) =>
          Either.gen(function* () {
            const fields = typeof patch === "function" ? patch(yield* pairingProfiles.findWritable(tx, id)) : patch
            return pairingProfiles.show(tx, yield* pairingProfiles.update(tx, id, fields, conditions))
          })
        ),

      /** Makes a key. Only its hash is stored, so this is the one time that the code is shown. */
      createKey: (orgId: OrgId, id: PairingProfileId, input: PairingKeyInput = {}): Write<NewPairingKey, Refusal> =>
        store.write(orgId, pairingProfiles.operation("create_pairing_key"), (tx) =>
          Either.gen(function* () {
            const { workload } = yield* parseKeyInput(input)
            const profile = yield* pairingProfiles.findWritable(tx, id)
            const stamp = { lastPairingKeyGeneratedAt: tx.now, lastPairingKeyGeneratedBy: tx.author }
            const next = { ...profile, ...stamp, revision: tx.revision }
            tx.put(pairingProfileKind, next)
            tx.audit(changeOf(pairingProfileKind.name, [profile, next], { hidden: ["lastPairingKeyGeneratedBy"] }))
            if (workload !== null) {
              yield* checkReferences(tx.view, [{ kind: workloadKind.name, id: workload }])
              const target = yield* workloads.findWritable(tx, workload)
              tx.audit(changeOf(workloadKind.name, [target, target]))
            }
            return { activationCode: mintKey(tx, { profile: id, labels: [], workload }) }
          })
        ),

      /** Voids all the profile's keys. Hosts that have paired with them stay paired. */
      revokeKeys: (orgId: OrgId, id: PairingProfileId): Write<void, Refusal> =>
        store.write(orgId, pairingProfiles.operation("delete_all_pairing_keys"), (tx) =>
          Either.map(pairingProfiles.findWritable(tx, id), (profile) => {
            revokeKeys(tx, id)
            tx.audit(changeOf(pairingProfileKind.name, [profile, profile]))
          })
        )
    })
  )
}) {}
