import { checkOptions } from "@firebreak/core/internal"
import { Encoding, Predicate, String as Text } from "effect"
import { groups } from "../groups.js"
import { apiPrefix, fullPath, type Operation } from "../operations/Operation.js"
import type { Problem } from "../server/ApiError.js"
import type { ApiOperations } from "./operations.generated.js"

export interface ClientOptions {
  /** The server's origin, and the path at which the API is mounted if there is one. */
  readonly url: string
  /** An API key, a session or an agent's credentials. */
  readonly credentials?: { readonly authUsername: string; readonly secret: string }
  /** The org of calls that name none. The default is 1. */
  readonly org?: number
  readonly fetch?: (request: Request) => Promise<Response>
}

interface Common {
  /** Fills in the path's parameters from the href of the resource, or of the one that it lies in. */
  readonly href?: string
  readonly headers?: Readonly<Record<string, string>>
  readonly signal?: AbortSignal
}

/** A parameter that is given by name wins over the href. The policy version is the draft unless one is named. */
type Input<O> = Common & Omit<O, "reply">

export interface ClientPage<Items> {
  readonly items: Items
  readonly total: number
  readonly matched: number
  /** The `cursor` that gives the next page, unless this is the last. */
  readonly next?: string
}

type Pages<O> = O extends { readonly reply: infer Reply; readonly query?: infer Query }
  ? "cursor" extends keyof Query
    ? {
        /** Each page in turn, in order of creation unless the query has a `sort`. */
        readonly pages: (
          ...input: Record<never, never> extends Input<O> ? [input?: Input<O>] : [input: Input<O>]
        ) => AsyncGenerator<ClientPage<Reply>, void>
      }
    : unknown
  : unknown

type Call<O> = O extends { readonly reply: infer Reply }
  ? Record<never, never> extends Input<O>
    ? (input?: Input<O>) => Promise<Reply>
    : (input: Input<O>) => Promise<Reply>
  : never

/** Every operation of the OpenAPI document by its group and name, with the bodies as they are on the wire. */
export type Client = {
  readonly [Group in keyof ApiOperations]: {
    readonly [Name in keyof ApiOperations[Group]]: Call<ApiOperations[Group][Name]> & Pages<ApiOperations[Group][Name]>
  }
}

/** The server answered with another status than 2xx or 304. */
export class RequestFailed extends Error {
  override readonly name = "RequestFailed"
  readonly status: number
  readonly headers: Headers

  constructor(
    request: Request,
    response: Response,
    readonly problems: ReadonlyArray<Problem>
  ) {
    const reasons = problems.map(({ message }) => `: ${message}`).join("")
    super(`${request.method} ${new URL(request.url).pathname} answered ${response.status}${reasons}`)
    this.status = response.status
    this.headers = response.headers
  }
}

type Values = Readonly<Record<string, unknown>>
type AnyInput = Common & { readonly params?: Values; readonly query?: Values; readonly body?: unknown }

const paramsIn = (href: string, pattern: string): Values => {
  const expected = pattern.split("/")
  return Object.fromEntries(
    href.split("/").flatMap((segment, index) => {
      const place = expected[index]
      if (place?.startsWith(":")) return [[place.slice(1), decodeURIComponent(segment)]]
      if (place === segment) return []
      throw new TypeError(`The href ${href} does not fit ${pattern}`)
    })
  )
}

const targetOf = (operation: Operation, org: number, { href, params, query = {} }: AnyInput): string => {
  const pattern = fullPath(operation)
  const fromHref = href === undefined ? {} : paramsIn(href, pattern.replace(apiPrefix, ""))
  const places = [":org", ":pversion", ...pattern.split("/")]
  const stray = Object.keys(params ?? {}).find((name) => !places.includes(`:${name}`))
  if (stray !== undefined) throw new TypeError(`${pattern} has no \`params.${stray}\``)
  const values: Values = { org, pversion: "draft", ...fromHref, ...params }
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => {
    const value = String(values[name] ?? "")
    // A URL drops these segments, and the call would then go to the resource above.
    if (/^\.{0,2}$/.test(value)) throw new TypeError(`${pattern} needs \`params.${name}\`, or an \`href\` that has it`)
    return encodeURIComponent(value)
  })
  const search = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]))
  return search.length === 0 ? path : `${path}?${new URLSearchParams(search)}`
}

const isProblem = (value: unknown): value is Problem =>
  Predicate.isRecord(value) && Predicate.isString(value["token"]) && Predicate.isString(value["message"])

const read = async (response: Response): Promise<unknown> => {
  const text = await response.text()
  if (text === "") return undefined
  return response.headers.get("content-type")?.startsWith("application/json") ? JSON.parse(text) : text
}

/** A client of the REST API and the agent protocol. It makes one request for each call, and never retries. */
export const createClient = (options: ClientOptions): Client => {
  checkOptions(options, { url: true, credentials: true, org: true, fetch: true })
  const { url, credentials, org = 1, fetch: send = fetch } = options
  const base = url.replace(/\/+$/, "")
  const basic = credentials && Encoding.encodeBase64(`${credentials.authUsername}:${credentials.secret}`)

  const answer = async (operation: Operation, input: AnyInput = {}): Promise<Response> => {
    checkOptions(input, { href: true, params: true, query: true, body: true, headers: true, signal: true })
    const isJson = input.body !== undefined && !operation.body?.textType
    const headers = new Headers(input.headers)
    if (basic !== undefined && !headers.has("authorization")) headers.set("authorization", `Basic ${basic}`)
    if (isJson) headers.set("content-type", "application/json")
    const request = new Request(base + targetOf(operation, org, input), {
      method: operation.method,
      headers,
      body: isJson ? JSON.stringify(input.body) : input.body === undefined ? null : String(input.body),
      signal: input.signal
    })
    const response = await send(request)
    if (response.ok || response.status === 304) return response
    const problems = await read(response).catch(() => [])
    throw new RequestFailed(request, response, Array.isArray(problems) ? problems.filter(isProblem) : [])
  }

  async function* pages(operation: Operation, input: AnyInput = {}): AsyncGenerator<ClientPage<unknown>, void> {
    const query = { ...input.query, sort: input.query?.["sort"] ?? "created" }
    let cursor = input.query?.["cursor"]
    do {
      const response = await answer(operation, { ...input, query: { ...query, cursor } })
      const { headers } = response
      const next = headers.get("x-next-cursor") ?? undefined
      const [total, matched] = [Number(headers.get("x-total-count")), Number(headers.get("x-matched-count"))]
      cursor = next
      yield { items: await read(response), total, matched, ...(next !== undefined && { next }) }
    } while (cursor !== undefined)
  }

  const methodOf = (operation: Operation): object => {
    const call = async (input?: AnyInput): Promise<unknown> => read(await answer(operation, input))
    const isPaged = operation.query?.parameters.some(({ name }) => name === "cursor")
    return isPaged ? Object.assign(call, { pages: (input?: AnyInput) => pages(operation, input) }) : call
  }

  // A fleet has a client for each agent, which uses two groups, so a group is made only when it is asked for.
  const client = {}
  for (const { name, routes } of groups) {
    const get = (): object => Object.fromEntries(routes.map((route) => [route.name, methodOf(route.operation)]))
    Object.defineProperty(client, Text.snakeToCamel(name), { get, enumerable: true })
  }
  // The types are generated from the document that these same groups yield.
  return client as Client
}
