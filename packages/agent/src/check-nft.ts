import { Effect, Schema } from "effect"
import { Address } from "./addresses.js"
import { Failure } from "./Failure.js"
import { rehearse, requireNft } from "./nft.js"
import type { Entry, Policy } from "./protocol.js"
import { bareQuarantine } from "./rules/quarantine.js"
import { render } from "./ruleset.js"
import { unknownSurroundings } from "./surroundings.js"

const variants: ReadonlyArray<Partial<Entry>> = [
  { action: "quarantine" },
  { action: "override_deny" },
  { action: "allow", stateless: true },
  { action: "allow", fqdns: ["example.com"] },
  { action: "allow_open" }
]

const entries = bareQuarantine.outbound.flatMap((entry) => variants.map((variant) => ({ ...entry, ...variant })))

/** A policy that needs every kind of rule and set. */
const demanding: Policy = {
  ...bareQuarantine,
  quarantined: false,
  visibilityLevel: "flow_summary",
  blockedConnectionAction: "reject",
  inbound: entries,
  outbound: entries
}

/** Fails unless this nft and this kernel take the agent's rules. It changes nothing. */
export const checkNft: Effect.Effect<void, Failure> = Effect.suspend(() => {
  const server = { addresses: ["192.0.2.1", "2001:db8::1"].map((each) => Schema.decodeSync(Address)(each)), port: 443 }
  const { text } = render(demanding, server, { ...unknownSurroundings, uplinks: ["eth0"] }, true)
  const advice = "This host cannot load the agent's rules, which need nftables 0.9.5 and Linux 5.7 or later"
  return Effect.zipRight(
    requireNft,
    Effect.mapError(rehearse(text), ({ message }) => new Failure({ message: `${advice}. ${message}` }))
  )
})
