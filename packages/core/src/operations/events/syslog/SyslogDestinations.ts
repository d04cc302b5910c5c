import { Effect, Either } from "effect"
import { parseAddress } from "../../../base/addresses/address.js"
import { OutboundNetworks, outboundRefusal } from "../../../base/addresses/outbound.js"
import { IllegalState } from "../../../base/errors.js"
import { invalid } from "../../../base/schema/parse.js"
import { protocols } from "../../../records/services.js"
import { Store } from "../../../store/catalog/Store.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../../../store/resources/crud.js"
import { noDetails, Resource } from "../../../store/resources/Resource.js"
import { maxDestinations, SyslogDestinationId, SyslogDestinationInput, syslogDestinationKind } from "./model.js"

const tooMany = (): IllegalState =>
  new IllegalState({
    code: "too_many_syslog_destinations",
    message: `An org can have at most ${maxDestinations} syslog destinations`
  })

const destinations = (allowed: ReadonlyArray<string>) =>
  new Resource({
    kind: syslogDestinationKind,
    capability: "event_settings",
    input: SyslogDestinationInput,
    id: (tx) => SyslogDestinationId.make(tx.uuid()),
    // Clients send null for what they do not mean to touch, and a collector cannot read another framing than its own.
    adjust: (patch) => ({
      ...(patch.type === "local_syslog" && { remoteSyslog: null }),
      ...patch,
      tlsFraming: patch.tlsFraming ?? undefined
    }),
    build: (fields, { tx, stored, previous }) => {
      const { type, remoteSyslog: remote } = fields
      if (!previous && tx.view.table(syslogDestinationKind).size >= maxDestinations) return Either.left(tooMany())
      if ((type === "remote_syslog") !== (remote !== null)) {
        return invalid(
          "remoteSyslog",
          `${remote === null ? "is required" : "must be left out"} when \`type\` is ${type}`
        )
      }
      if (remote?.tlsEnabled && remote.protocol !== protocols.tcp) {
        return invalid(["remoteSyslog", "tlsEnabled"], "needs `protocol` 6, since TLS runs over TCP")
      }
      // A name is checked each time that it is resolved, and so is an address, in case the operator's list has changed.
      const isAddress = remote !== null && parseAddress(remote.address) !== undefined
      const refusal = isAddress ? outboundRefusal(remote.address, tx.orgId, allowed) : null
      return refusal === null ? Either.right({ ...fields, ...stored }) : invalid(["remoteSyslog", "address"], refusal)
    },
    filters: {},
    details: noDetails
  })

export interface ShownSyslogDestination extends ShownBy<ReturnType<typeof destinations>> {}
export interface SyslogDestinationQuery extends QueryOf<ReturnType<typeof destinations>> {}

type Operations = Crud<SyslogDestinationId, ShownSyslogDestination, SyslogDestinationQuery, SyslogDestinationInput>

/** Where an org's audit events, flows and health are sent. An org starts with none. */
export class SyslogDestinations extends Effect.Service<SyslogDestinations>()("firebreak/SyslogDestinations", {
  effect: Effect.zipWith(Store, OutboundNetworks, (store, allowed): Operations => crud(store, destinations(allowed)))
}) {}
