// Regions call each other at their public URLs, below /region/v1. A call is one POST, and its answer lines of JSON.
// The caller proves with a token that it has the supercluster's secret key, and checks the other's certificate.
import { HttpServerRequest, HttpServerResponse } from "@effect/platform"
import type { HttpApp } from "@effect/platform"
import * as NodeStream from "@effect/platform-node/NodeStream"
import { keyFor, type OwnRegion, readAuthority, type RegionLink } from "@firebreak/core/internal"
import { Presence } from "@firebreak/core/ports"
import { Effect, Either, type Redacted, Stream } from "effect"
import { createHash, timingSafeEqual } from "node:crypto"
import { readFileSync } from "node:fs"
import type { IncomingMessage } from "node:http"
import { Agent, request } from "node:https"
import { createSecureContext, rootCertificates } from "node:tls"
import { attempt, cannot, Failure } from "../command/Failure.js"

const prefix = "/region/v1/"

/** What both sides send as their `Authorization`. The key was checked when it was read. */
export const tokenOf = (key: Redacted.Redacted): string =>
  `Bearer ${Buffer.from(Either.getOrThrow(keyFor(key, "regions"))).toString("hex")}`

/** The usual authorities, and the supercluster's own. Naming any makes Node forget those of its variable. */
const trusting = (authority: string | undefined): Agent => {
  const extra = process.env["NODE_EXTRA_CA_CERTS"]
  const ca = [...rootCertificates, ...(extra ? [readFileSync(extra, "utf8")] : []), ...(authority ? [authority] : [])]
  return new Agent({ keepAlive: true, secureContext: createSecureContext({ ca }), rejectUnauthorized: true })
}

/** `presence` is the policy database's, which holds the authority. */
export const regionLink = (token: string, presence: Presence["Type"]): Effect.Effect<RegionLink> =>
  Effect.gen(function* () {
    let current: { readonly authority: string | undefined; readonly agent: Agent } | undefined
    const readAgent = Effect.flatMap(Effect.provideService(readAuthority, Presence, presence), (record) =>
      attempt("read the certificates to trust", () => {
        const authority = record?.authority.pem
        if (current === undefined || current.authority !== authority)
          current = { authority, agent: trusting(authority) }
        return current.agent
      })
    )
    const agentNow = yield* Effect.cachedWithTTL(Effect.uninterruptible(readAgent), "2 seconds")

    return (url, question, body) =>
      Stream.unwrapScoped(
        Effect.gen(function* () {
          const headers = { authorization: token, "content-type": "application/json" }
          const agent = yield* agentNow
          // Ending a call that was answered in full leaves its connection for the next.
          const call = yield* Effect.acquireRelease(
            Effect.sync(() => request(`${url}${prefix}${question}`, { method: "POST", headers, agent })),
            (made) => Effect.sync(() => made.destroy())
          )
          const response = yield* attempt(
            `reach ${url}`,
            () =>
              new Promise<IncomingMessage>((resolve, reject) =>
                call.on("response", resolve).on("error", reject).end(body)
              )
          )
          if (response.statusCode !== 200) {
            const cause = response.statusCode === 401 ? ". Its secret key is another" : ""
            return yield* new Failure({ message: `${url} answered ${response.statusCode}${cause}` })
          }
          return NodeStream.fromReadable(() => response, cannot(`read from ${url}`)).pipe(
            Stream.decodeText(),
            Stream.splitLines
          )
        })
      )
  })

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest()

/** Answers the other regions, and leaves every other request to the API. */
export const withRegionRoutes = (
  region: OwnRegion,
  token: string,
  api: HttpApp.Default
): Effect.Effect<HttpApp.Default> =>
  Effect.map(Effect.context<never>(), (services) =>
    Effect.flatMap(HttpServerRequest.HttpServerRequest, ({ method, url, headers, text }) => {
      if (method !== "POST" || !url.startsWith(prefix)) return api
      if (!timingSafeEqual(digestOf(headers["authorization"] ?? ""), digestOf(token))) {
        return HttpServerResponse.empty({ status: 401 })
      }
      const lines = Stream.flatMap(Effect.orDie(text), (body) =>
        region.parts.exchange.answer(url.slice(prefix.length), body)
      )
      return HttpServerResponse.stream(
        lines.pipe(
          Stream.tapErrorCause((cause) => Effect.logError(`The region's call to ${url} failed`, cause)),
          Stream.map((line) => `${line}\n`),
          Stream.encodeText,
          Stream.provideContext(services)
        ),
        { contentType: "application/x-ndjson" }
      )
    })
  )
