import type { HttpServerRequest } from "@effect/platform"
import { anonymousCaller, Unauthenticated } from "@firebreak/core"
import { Effect } from "effect"
import type { Operation } from "../operations/Operation.js"
import { authenticate, basicCredentials } from "../server/credentials.js"

type Incoming = HttpServerRequest.HttpServerRequest
type Authenticate = NonNullable<Operation["authenticate"]>

export const authToken = ({ headers }: Incoming): string | undefined =>
  /^token +token="?([^"\s]*)"?$/i.exec(headers["authorization"] ?? "")?.[1]

/** A local username is an e-mail address, which the name of no key or session is. */
export const localPassword = (request: Incoming): ReturnType<typeof basicCredentials> => {
  const credentials = basicCredentials(request)
  return credentials?.[0].includes("@") ? credentials : undefined
}

const noCredentials: Authenticate = () => Effect.fail(new Unauthenticated())

/** Core checks these credentials as part of the operation, so until then their sender is nobody. */
const deferring =
  (find: (request: Incoming) => unknown, otherwise: Authenticate): Authenticate =>
  (request, sourceIp) =>
    find(request) === undefined ? otherwise(request, sourceIp) : Effect.succeed(anonymousCaller)

export const passwordOnly = deferring(basicCredentials, noCredentials)
export const passwordOrSession = deferring(localPassword, authenticate)
export const tokenOrCredentials = deferring(authToken, authenticate)
export const tokenOnly = deferring(authToken, noCredentials)
