import { Effect } from "effect"
import { get } from "node:https"
import { among } from "../client.js"
import type { PairedState } from "../state.js"

/** Whether the server gives any answer on a new connection. One that is open may outlive a rule that stops new ones. */
export const canReach = ({ url, ca, addresses }: PairedState["server"], seconds: number): Effect.Effect<boolean> =>
  Effect.async<boolean>((resume, signal) => {
    const options = { agent: false, ca: ca ?? undefined, rejectUnauthorized: true, lookup: among(addresses), signal }
    // Node's 250 ms for each address but the last are less than a distant server needs.
    const patient = { ...options, autoSelectFamilyAttemptTimeout: 1500 }
    const request = get(`${url}/api/v2/node_available`, patient, () => {
      resume(Effect.succeed(true))
      request.destroy()
    }).on("error", () => resume(Effect.succeed(false)))
  }).pipe(
    Effect.timeout(`${seconds} seconds`),
    Effect.orElseSucceed(() => false)
  )
