import { Either } from "effect"
import { addDefaultPrincipal } from "../../accounts/permissions/Principals.js"
import type { OrRefusal } from "../../base/errors.js"
import { atOnce } from "../../base/runtime/pacing.js"
import { labelDimensions } from "../../inventory/labels/LabelDimensions.js"
import { pairingProfiles } from "../../inventory/pairing/PairingProfiles.js"
import { workloadSettings } from "../../inventory/settings/Settings.js"
import { firewallSettings } from "../../policy/firewall-settings/Firewall.js"
import { ipLists } from "../../policy/ip-lists/IpLists.js"
import { pendingChanges } from "../../policy/provisioning/changes.js"
import { commit } from "../../policy/provisioning/commit.js"
import { services } from "../../policy/services/Services.js"
import { defaultServices } from "../../records/default-services.js"
import { builtInDimensions } from "../../records/labels.js"
import { NetworkId, networkKind } from "../../records/orgs.js"
import type { Transaction } from "../../store/catalog/Transaction.js"

/** Gives a new org the objects that clients expect to find, provisioned as version 1. */
export const addBuiltInObjects = (tx: Transaction): OrRefusal<void> =>
  Either.gen(function* () {
    tx.put(networkKind, { ...tx.created(NetworkId.make(tx.uuid())), name: "Corporate" })
    addDefaultPrincipal(tx)
    for (const [key, displayName] of Object.entries(builtInDimensions)) {
      const external = { externalDataSet: "defaults.illumio.com", externalDataReference: key }
      yield* labelDimensions.create(tx, { key, displayName, ...external })
    }
    for (const service of defaultServices) yield* services.create(tx, service)
    yield* ipLists.create(tx, {
      name: "Any (0.0.0.0/0 and ::/0)",
      ipRanges: [{ fromIp: "0.0.0.0/0" }, { fromIp: "::/0" }]
    })
    yield* firewallSettings.create(tx, {})
    yield* workloadSettings.create(tx, {})
    yield* pairingProfiles.create(tx, { name: "Default (Servers)", venType: "server" })
    yield* atOnce(commit(tx, pendingChanges(tx.view), "The objects of a new org"))
  })
