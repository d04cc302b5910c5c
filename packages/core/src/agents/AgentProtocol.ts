import { Clock, Effect } from "effect"
import { Store } from "../catalog/Store.js"
import { View } from "../catalog/View.js"
import { Unauthenticated } from "../errors.js"
import { admit, orgOfActivationCode } from "../pairing/keys.js"
import { pair, PairingRequest } from "../pairing/pair.js"
import { ServerIdentity } from "../runtime/ServerIdentity.js"
import { parse } from "../schema/parse.js"
import { type AgentCredentials, authenticateAgent } from "./identity.js"

const parsePairing = parse(PairingRequest)

/** What an agent can ask. After pairing, each operation acts on the calling agent's own workload. */
export class AgentProtocol extends Effect.Service<AgentProtocol>()("firebreak/AgentProtocol", {
  dependencies: [Store.Default],
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity

    return {
      /** The activation code is all the authority that this needs. */
      pair: (input: typeof PairingRequest.Encoded) =>
        Effect.gen(function* () {
          const request = yield* parsePairing(input)
          const orgId = orgOfActivationCode(request.activationCode)
          if (orgId === undefined) return yield* new Unauthenticated()
          // A bad code is turned away before the write lock, so that strangers cannot queue for it.
          yield* admit(new View(yield* store.snapshot, orgId), request.activationCode, yield* Clock.currentTimeMillis)
          return yield* store.transact(orgId, (tx) => pair(tx, request, server.fqdn))
        }),

      /** The caller behind the credentials that pairing returned. */
      authenticate: (credentials: AgentCredentials) =>
        Effect.flatMap(store.snapshot, (snapshot) => authenticateAgent(snapshot, credentials))
    }
  })
}) {}
