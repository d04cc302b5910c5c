import { Either } from "effect"
import type { Transaction } from "../catalog/Transaction.js"
import { firewallSettings } from "../firewall-settings/Firewall.js"
import { ipLists } from "../ip-lists/IpLists.js"
import { labelDimensions } from "../labels/LabelDimensions.js"
import { builtInDimensions } from "../labels/model.js"
import { pairingProfiles } from "../pairing/PairingProfiles.js"
import { addDefaultPrincipal } from "../permissions/Principals.js"
import { pendingChanges } from "../provisioning/changes.js"
import { commit } from "../provisioning/commit.js"
import type { Ruled } from "../resources/Resource.js"
import { defaultServices } from "../services/defaults.js"
import { services } from "../services/Services.js"
import { workloadSettings } from "../settings/Settings.js"
import { NetworkId, networkKind } from "./model.js"

/** Gives a new org the objects that clients expect to find, provisioned as version 1. */
export const furnish = (tx: Transaction): Ruled<void> =>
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
    yield* commit(tx, pendingChanges(tx.view), "The objects of a new org")
  })
