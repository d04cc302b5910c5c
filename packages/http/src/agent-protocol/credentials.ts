import { AgentProtocol, Unauthenticated } from "@firebreak/core"
import { Effect } from "effect"
import type { Operation } from "../operations/Operation.js"
import { basicCredentials } from "../server/credentials.js"

/** Takes only the credentials that pairing returned. */
export const authenticate: NonNullable<Operation["authenticate"]> = (request) => {
  const [authUsername, secret] = basicCredentials(request) ?? []
  if (authUsername === undefined || secret === undefined) return Effect.fail(new Unauthenticated())
  return Effect.flatMap(AgentProtocol, (protocol) => protocol.authenticate({ authUsername, secret }))
}
