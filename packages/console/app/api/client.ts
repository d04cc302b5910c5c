import { type ApiOperations, type Client, createClient } from "@firebreak/client"

/** What an operation answers, such as `Reply<"workloads", "get">`. */
export type Reply<G extends keyof ApiOperations, N extends keyof ApiOperations[G]> = ApiOperations[G][N] extends {
  readonly reply: infer R
}
  ? R
  : never

export type Body<G extends keyof ApiOperations, N extends keyof ApiOperations[G]> = ApiOperations[G][N] extends {
  readonly body?: infer B
}
  ? NonNullable<B>
  : never

/** The server, or the place at which a host has mounted it. The console lies one folder below. */
export const serverUrl = new URL("..", location.href).href

/** Fires "end" when the server no longer takes the session. */
export const sessionEvents = new EventTarget()

const send = async (request: Request): Promise<Response> => {
  // The session's cookie counts only beside this header, which a page of another origin cannot send.
  request.headers.set("x-firebreak-session", "cookie")
  const response = await fetch(request)
  const isAboutPassword = request.headers.has("authorization") || /\/(login_users\/|password$)/.test(request.url)
  if (response.status === 401 && !isAboutPassword) sessionEvents.dispatchEvent(new Event("end"))
  return response
}

/** The API, in the org of whoever is signed in. */
export let api: Client = createClient({ url: serverUrl, fetch: send })

let org: number | undefined

export const workIn = (id: number): void => {
  org = id
  api = createClient({ url: serverUrl, org, fetch: send })
}

/** Makes a call, and gives one header of its answer too. */
export const withHeader = async <A>(
  name: string,
  call: (client: Client) => Promise<A>
): Promise<readonly [A, string | undefined]> => {
  let response: Response | undefined
  const answer = await call(
    createClient({ url: serverUrl, org, fetch: async (request) => (response = await send(request)) })
  )
  return [answer, response?.headers.get(name) ?? undefined]
}

/** The last part of an href. It is for URLs and keys, and is never shown. */
export const idOf = ({ href }: { readonly href: string }): string => href.slice(href.lastIndexOf("/") + 1)
