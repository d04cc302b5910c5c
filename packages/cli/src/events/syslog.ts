import { syslogDialer } from "@firebreak/connectors"
import { OutboundNetworks } from "@firebreak/core"
import { IpBlock } from "@firebreak/core/internal"
import { syslogLayout } from "@firebreak/http"
import { Layer, Option, Schema } from "effect"
import { optional, type Syntax, type Values } from "../command/Flag.js"

const blocks: Syntax<ReadonlyArray<string>> = {
  placeholder: "CIDRS",
  expected: "addresses or CIDR blocks with commas between them",
  parse: (value) =>
    Option.liftPredicate(
      value.split(",").map((block) => block.trim()),
      (all) => all.every(Schema.is(IpBlock))
    )
}

export const syslogFlags = {
  allowOutbound: optional(blocks, "The networks to which orgs other than the first may send syslog (default: none)")
}

/** The adapters with which a server sends to syslog destinations. */
export const syslog = (flags: Values<typeof syslogFlags> & { readonly clientCompat: boolean }): Layer.Layer<never> =>
  Layer.mergeAll(syslogDialer(), syslogLayout(flags), Layer.succeed(OutboundNetworks, flags.allowOutbound ?? []))
