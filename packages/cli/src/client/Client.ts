import { HttpClient, HttpClientRequest, type HttpClientResponse } from "@effect/platform"
import { NodeHttpClient } from "@effect/platform-node"
import { Effect, Layer, Option, Schema, type Scope } from "effect"
import { existsSync, readFileSync } from "node:fs"
import { rootCertificates } from "node:tls"
import type { Environment } from "../command/Command.js"
import { attempt, cannot, Failure } from "../command/Failure.js"
import { optional, origin, text, toggle, type Values, wholeNumber, withDefault } from "../command/Flag.js"
import { databaseFlags, trustFileIn } from "../database/Location.js"
import { ownerVariables } from "../orgs/ownerVariables.js"

const localServer = "https://127.0.0.1:8443"

/** The flags of the commands that ask a running server. */
export const clientFlags = {
  url: optional(origin, `The server (default: ${localServer})`),
  org: withDefault(wholeNumber("ID", 1), 1, "The org"),
  ca: optional(text("FILE"), "The PEM certificate to trust (default: the one in the data folder, or the system's)"),
  dataDir: databaseFlags.dataDir,
  json: toggle("Print the server's JSON rather than a table")
}

export const credentialsHelp = `The API key is read from ${ownerVariables.authUsername} and ${ownerVariables.secret}.`

export type Search = Readonly<Record<string, string | number | boolean | undefined>>

export interface Answer<A> {
  /** The whole body, of which `value` is the part that the schema names. */
  readonly json: unknown
  readonly value: A
}

/** Calls paths below one org. */
export interface Client {
  readonly get: <A>(path: string, search: Search, schema: Schema.Schema<A>) => Effect.Effect<Answer<A>, Failure>
  readonly post: <A>(path: string, body: object, schema: Schema.Schema<A>) => Effect.Effect<Answer<A>, Failure>
  readonly delete: (path: string) => Effect.Effect<void, Failure>
  readonly put: (path: string, body: object) => Effect.Effect<void, Failure>
}

const Problems = Schema.NonEmptyArray(Schema.Struct({ message: Schema.String }))

const read = <A>(
  response: HttpClientResponse.HttpClientResponse,
  schema: Schema.Schema<A>
): Effect.Effect<Answer<A>, Failure> =>
  Effect.gen(function* () {
    const json = yield* Effect.orElseSucceed(response.json, () => undefined)
    const isSuccess = [200, 201, 204].includes(response.status)
    const value = isSuccess ? Schema.decodeUnknownOption(schema)(json) : Option.none()
    if (Option.isSome(value)) return { json, value: value.value }
    const reason = Schema.is(Problems)(json) ? json[0].message : "That is not an answer of Firebreak's"
    const advice = response.status === 401 ? `. ${credentialsHelp}` : ""
    return yield* new Failure({ message: `The server answered ${response.status}. ${reason}${advice}` })
  })

const unreachable = (server: string, cause: unknown): Failure => {
  const { message } = cannot(`reach ${server}`)(cause)
  const isUntrusted = /self.signed|unable to (get|verify)/.test(message)
  const advice = isUntrusted ? ". Give the certificate to trust with --ca, or the server's --data-dir" : ""
  return new Failure({ message: message + advice })
}

export const connect = (
  flags: Values<typeof clientFlags>,
  environment: Environment
): Effect.Effect<Client, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const [key, secret] = [environment[ownerVariables.authUsername], environment[ownerVariables.secret]]
    if (!key || !secret) return yield* new Failure({ message: `There are no credentials. ${credentialsHelp}` })
    const server = flags.url?.origin ?? localServer
    const ownFile = trustFileIn(flags.dataDir)
    const given = flags.ca
    const ca =
      given !== null
        ? [yield* attempt(`read ${given}`, () => readFileSync(given, "utf8"))]
        : existsSync(ownFile)
          ? [...rootCertificates, yield* attempt(`read ${ownFile}`, () => readFileSync(ownFile, "utf8"))]
          : undefined
    const layer = Layer.provide(NodeHttpClient.layerWithoutAgent, NodeHttpClient.makeAgentLayer({ ca }))
    const http = yield* Effect.provide(HttpClient.HttpClient, yield* Layer.build(layer))

    const send = <A>(
      request: HttpClientRequest.HttpClientRequest,
      schema: Schema.Schema<A>
    ): Effect.Effect<Answer<A>, Failure> =>
      request.pipe(
        HttpClientRequest.prependUrl(`${server}/api/v2/orgs/${flags.org}`),
        HttpClientRequest.basicAuth(key, secret),
        http.execute,
        Effect.mapError(({ cause }) => unreachable(server, cause)),
        Effect.flatMap((response) => read(response, schema))
      )

    return {
      get: (path, search, schema) => send(HttpClientRequest.get(path, { urlParams: search }), schema),
      post: (path, body, schema) => send(HttpClientRequest.bodyUnsafeJson(HttpClientRequest.post(path), body), schema),
      delete: (path) => send(HttpClientRequest.del(path), Schema.Null),
      put: (path, body) => send(HttpClientRequest.bodyUnsafeJson(HttpClientRequest.put(path), body), Schema.Null)
    }
  })
