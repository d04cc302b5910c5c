import type { ApiOperations } from "./operations.generated.js"
import { type Problem, RequestFailed } from "./RequestFailed.js"
import { type Route, type Target, targetOf } from "./Route.js"
import { routes } from "./routes.generated.js"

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

type AnyInput = Common & Target & { readonly body?: unknown }

/** A host without types gets no other warning of a slip. */
const checkNames = (options: object, known: ReadonlyArray<string>): void => {
  const unknown = Object.keys(options).find((name) => !known.includes(name))
  if (unknown !== undefined) throw new TypeError(`${unknown} is not one of the options: ${known.join(", ")}`)
}

const isProblem = (value: Partial<Problem> | null): value is Problem =>
  typeof value?.token === "string" && typeof value.message === "string"

/** The value of an `Authorization` header with Basic credentials. */
export const basicAuthorization = (username: string, secret: string): string =>
  `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${username}:${secret}`)))}`

const read = async (response: Response): Promise<unknown> => {
  const text = await response.text()
  if (text === "") return undefined
  return response.headers.get("content-type")?.startsWith("application/json") ? JSON.parse(text) : text
}

/** A client of the REST API and the agent protocol. It makes one request for each call, and never retries. */
export const createClient = (options: ClientOptions): Client => {
  checkNames(options, ["url", "credentials", "org", "fetch"])
  const { url, credentials, org = 1, fetch: send = fetch } = options
  const base = url.replace(/\/+$/, "")
  const basic = credentials && basicAuthorization(credentials.authUsername, credentials.secret)

  const answer = async (route: Route, input: AnyInput = {}): Promise<Response> => {
    checkNames(input, ["href", "params", "query", "body", "headers", "signal"])
    const [method, , trait] = route
    const isJson = input.body !== undefined && trait !== "text"
    const headers = new Headers(input.headers)
    if (basic !== undefined && !headers.has("authorization")) headers.set("authorization", basic)
    if (isJson) headers.set("content-type", "application/json")
    const request = new Request(base + targetOf(route, org, input), {
      method,
      headers,
      body: isJson ? JSON.stringify(input.body) : input.body === undefined ? null : String(input.body),
      signal: input.signal
    })
    const response = await send(request)
    if (response.ok || response.status === 304) return response
    const problems = await read(response).catch(() => [])
    throw new RequestFailed(request, response, Array.isArray(problems) ? problems.filter(isProblem) : [])
  }

  async function* pages(route: Route, input: AnyInput = {}): AsyncGenerator<ClientPage<unknown>, void> {
    const query = { ...input.query, sort: input.query?.["sort"] ?? "created" }
    let cursor = input.query?.["cursor"]
    do {
      const response = await answer(route, { ...input, query: { ...query, cursor } })
      const { headers } = response
      const next = headers.get("x-next-cursor") ?? undefined
      const [total, matched] = [Number(headers.get("x-total-count")), Number(headers.get("x-matched-count"))]
      cursor = next
      yield { items: await read(response), total, matched, ...(next !== undefined && { next }) }
    } while (cursor !== undefined)
  }

  const methodOf = (route: Route): object => {
    const call = async (input?: AnyInput): Promise<unknown> => read(await answer(route, input))
    return route[2] === "paged" ? Object.assign(call, { pages: (input?: AnyInput) => pages(route, input) }) : call
  }

  // A fleet has a client for each agent, which uses two groups, so a group is made only when it is asked for.
  const client = {}
  for (const [group, members] of Object.entries(routes)) {
    const get = (): object =>
      Object.fromEntries(Object.entries(members).map(([name, route]) => [name, methodOf(route)]))
    Object.defineProperty(client, group, { get, enumerable: true })
  }
  // The types are generated together with the routes.
  return client as Client
}
