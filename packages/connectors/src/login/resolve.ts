import type { LoginFault, LoginHost } from "@firebreak/core/ports"
import { Effect } from "effect"
import type { LookupAddress } from "node:dns"
import { lookup } from "node:dns/promises"
import { faultOf } from "./fault.js"

/** The host's addresses, none of them refused. These are what must be dialled, since a name may resolve otherwise next time. */
export const resolve = ({
  address: host,
  refusalOf
}: LoginHost): Effect.Effect<[LookupAddress, ...Array<LookupAddress>], LoginFault> =>
  Effect.tryPromise({
    try: async () => {
      const [first, ...rest] = await lookup(host, { all: true })
      if (first === undefined) throw new Error("It has no address")
      for (const { address } of [first, ...rest]) {
        const refusal = refusalOf(address)
        if (refusal !== null) throw new Error(`The address ${address} ${refusal}`)
      }
      return [first, ...rest]
    },
    catch: faultOf("connection_failed", `Cannot use ${host}`)
  })
