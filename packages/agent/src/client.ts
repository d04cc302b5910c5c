import type { Heartbeat, PairingRequest } from "@firebreak/core/internal"
import { Data, Duration, Effect, Either, Option, Schema } from "effect"
import type { IncomingMessage } from "node:http"
import { request } from "node:https"
import type { LookupFunction } from "node:net"
import { text } from "node:stream/consumers"
import { type Address, familyOf } from "./addresses.js"
import type { Batch } from "./Backlog.js"
import { attempt, Failure } from "./Failure.js"
import { type AddressSet, completed, setsWorthNaming } from "./held-sets.js"
import { AbridgedPolicy, HostCertificate, Orders, Paired, Policy, Problems, read, Receipt, write } from "./protocol.js"
import type { PairedState } from "./state.js"

/** The server answered, and said no. */
export class Refused extends Data.TaggedError("Refused")<{ readonly status: number; readonly message: string }> {}

export type Call<A> = Effect.Effect<A, Failure | Refused>

type Link = Pick<PairedState, "server"> & { readonly credentials?: string }

interface Request {
  readonly path: string
  readonly body?: unknown
  readonly headers?: Record<string, string>
  readonly waitSeconds?: number
}

interface Answer {
  readonly status: number
  readonly etag: string
  readonly body: string
}

export const patienceSeconds = 30

export const among =
  (addresses: ReadonlyArray<Address>): LookupFunction =>
  (_host, { all }, found) => {
    const [first = ""] = addresses
    const each = addresses.map((address) => ({ address, family: familyOf(address) }))
    process.nextTick(() => (all ? found(null, each) : found(null, first, familyOf(first))))
  }

const refusalOf = ({ status, body }: Answer): Refused => {
  const reason = Either.match(read(Problems, "a refusal", body), {
    onLeft: () => "",
    onRight: ([{ message }]) => `: ${message}`
  })
  return new Refused({ status, message: `The server answered ${status}${reason}` })
}

const send = ({ server, credentials }: Link, { path, body, headers, waitSeconds = 0 }: Request): Call<Answer> =>
  attempt(`reach ${server.url}`, async (signal) => {
    const options = {
      method: body === undefined ? "GET" : "POST",
      headers: { "content-type": "application/json", ...headers },
      auth: credentials,
      ca: server.ca ?? undefined,
      // Stated, so that no variable in the environment can turn it off.
      rejectUnauthorized: true,
      lookup: among(server.addresses),
      // Node abandons each address but the last after 250 ms, which is less than a distant server needs to answer.
      autoSelectFamilyAttemptTimeout: 5000,
      signal
    }
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(`${server.url}/agent/v1${path}`, options, resolve)
        .on("error", reject)
        .end(body === undefined ? undefined : write(body))
    )
    return { status: response.statusCode ?? 0, etag: response.headers.etag ?? "", body: await text(response) }
  }).pipe(
    Effect.timeoutFail({
      duration: `${waitSeconds + patienceSeconds} seconds`,
      onTimeout: () => new Failure({ message: `Cannot reach ${server.url}: it did not answer in time` })
    }),
    Effect.filterOrFail(({ status }) => status < 300 || status === 304, refusalOf)
  )

const post = <A, I>(link: Link, path: string, body: unknown, answer: Schema.Schema<A, I>): Call<A> =>
  Effect.flatMap(send(link, { path, body }), ({ body }) => read(answer, "the server's answer", body))

export const pair = (link: Link, body: typeof PairingRequest.Encoded): Call<typeof Paired.Type> =>
  post(link, "/pair", body, Paired)

export const sendHeartbeat = (link: Link, body: Heartbeat): Call<Orders> => post(link, "/heartbeat", body, Orders)

export const sendStatus = (link: Link, status: "suspended" | "active" | "goodbye"): Call<Orders> =>
  post(link, "/status", { status }, Orders)

export const sendFlows = (link: Link, { gaps, ...batch }: Batch): Call<typeof Receipt.Type> =>
  post(link, "/flows", gaps.length === 0 ? batch : { ...batch, gaps }, Receipt)

const RegionOffer = Schema.Struct({ policyDigest: Schema.String, isCurrent: Schema.Boolean })

export const fetchOffer = (link: Link): Call<typeof RegionOffer.Type> =>
  Effect.flatMap(send(link, { path: "/offer" }), ({ body }) => read(RegionOffer, "the server's answer", body))

const Authority = Schema.Struct({ certificates: Schema.Array(Schema.String) })

export const reportTrust = (link: Link, trusted: ReadonlyArray<string>): Call<typeof Authority.Type> =>
  post(link, "/authority", { trusted }, Authority)

export const requestCertificate = (link: Link, publicKey: string): Call<typeof HostCertificate.Type> =>
  post(link, "/certificate", { publicKey }, HostCertificate)

/** A policy as the server sent it. One that cannot be read still has a digest, by which to wait for the next. */
export interface Offer {
  readonly digest: string
  readonly policy: Either.Either<Policy, Failure>
}

const offerOf = ({ etag, body }: Answer): Offer => {
  const policy = read(Policy, "the policy", body)
  return { digest: Either.isRight(policy) ? policy.right.digest : etag.replace(/^W\/|"/g, ""), policy }
}

export const fetchPolicy = (link: Link): Call<Offer> => Effect.map(send(link, { path: "/policy" }), offerOf)

/** Shorter than the 30 seconds after which Google's load balancer ends a request. */
const waitSeconds = 25

/** A server that is stopping ends every wait at once, and its agents must not ask again as fast as it answers. */
const shortestWait = Duration.seconds(5)

/** Changes that do not fit the held sets are not guessed at: the agent asks for the whole policy. */
const abridgedOfferOf = (link: Link, { body }: Answer, held: ReadonlyArray<AddressSet>): Call<Offer> =>
  Either.getRight(read(AbridgedPolicy, "the policy", body)).pipe(
    Option.flatMap((abridged) => completed(abridged, held)),
    Option.match({
      onNone: () => fetchPolicy(link),
      onSome: (policy) => Effect.succeed({ digest: policy.digest, policy: Either.right(policy) })
    })
  )

/** Waits for another policy than the known one. Null means that none came in time. */
export const awaitPolicy = (link: Link & Pick<PairedState, "policy">, known: string): Call<Offer | null> => {
  const held = setsWorthNaming(link.policy)
  const query = new URLSearchParams({ wait: `${waitSeconds}` })
  if (held.length > 0) query.set("held_sets", JSON.stringify(held.map(({ id }) => id)))
  return send(link, { path: `/policy?${query}`, headers: { "if-none-match": `"${known}"` }, waitSeconds }).pipe(
    Effect.timed,
    Effect.flatMap(([waited, answer]) => {
      if (answer.status === 304) return Effect.as(Effect.sleep(Duration.subtract(shortestWait, waited)), null)
      return held.length > 0 ? abridgedOfferOf(link, answer, held) : Effect.succeed(offerOf(answer))
    })
  )
}
