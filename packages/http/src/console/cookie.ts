/**
 * A browser's session, in a cookie that no script can read.
 *
 * A browser sends a cookie with requests that other pages cause, and SameSite does not keep out another port or a
 * sibling host. So the cookie counts only beside a header of our own, which another origin can send only with a CORS
 * preflight that we never answer.
 */
import type { HttpServerRequest } from "@effect/platform"

type Incoming = HttpServerRequest.HttpServerRequest

const cookieName = "firebreak_session"

export const browserHeader = "x-firebreak-session"

export const isFromPage = ({ headers }: Incoming): boolean => headers[browserHeader] === "cookie"

/** The two halves of the session's credentials. */
export const cookieCredentials = (request: Incoming): readonly [username: string, secret: string] | undefined => {
  const [username, secret] = (isFromPage(request) && request.cookies[cookieName]?.split(".")) || []
  return username === undefined || secret === undefined ? undefined : [username, secret]
}

/**
 * The header that sets the cookie, or with null removes it. It names no path, so it holds for the API wherever that is
 * mounted. `Origin` tells whether the page came over TLS, which behind a proxy the connection does not.
 */
export const cookieHeader = (
  request: Incoming,
  credentials: readonly [string, string] | null
): Record<string, string> => {
  const attributes = [
    `${cookieName}=${credentials?.join(".") ?? ""}`,
    "HttpOnly",
    "SameSite=Strict",
    ...(request.headers["origin"]?.startsWith("http:") ? [] : ["Secure"]),
    ...(credentials === null ? ["Max-Age=0"] : [])
  ]
  return { "set-cookie": attributes.join("; "), "cache-control": "no-store" }
}
