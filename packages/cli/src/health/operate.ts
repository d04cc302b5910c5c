import { type CurrentCaller, Health } from "@firebreak/core"
import { Effect } from "effect"
import type { Outcome } from "../command/Command.js"
import { asHost } from "../database/asHost.js"
import type { DatabaseFlags } from "../database/Location.js"

/** Acts on the health settings of a database that a server has set up. */
export const operate = (flags: DatabaseFlags, act: (health: Health) => Outcome<CurrentCaller>): Outcome =>
  Effect.flatMap(Health, act).pipe(asHost(flags))
