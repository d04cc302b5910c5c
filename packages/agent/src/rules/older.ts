// Release 0.1.0 never cut an open connection, so a host that it protected may have some that its policy blocks. An
// upgrade must not cut those. No preview could show that a later change ends them, so they are spared until they close.
// One that the policy did allow after the upgrade is like any other, and is cut when its peer loses that right.
import { isBlocking } from "../outcomes.js"
import type { Policy } from "../protocol.js"
import type { Part } from "../table.js"
import { labels } from "./words.js"

/** A quarantine spares nothing. Once a host has stopped blocking, older connections cannot be told from newer ones. */
export const endsSparing = (next: Policy): boolean => next.quarantined || !isBlocking(next)

/** Every connection that began under these rules has the label `seen`. */
export const sparing: Part = {
  sets: [{ name: "once_allowed", settings: ["typeof ct id", "size 1048576", "flags dynamic"] }],
  chains: [
    {
      name: "remember_older",
      rules: [`ct label ${labels.seen} return`, "ct status confirmed add @once_allowed { ct id }"]
    },
    {
      name: "spare_older",
      rules: [`ct label ${labels.seen} return`, "ct state established ct id != @once_allowed accept"]
    }
  ]
}
