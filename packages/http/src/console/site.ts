import { type HttpServerRequest, HttpServerResponse } from "@effect/platform"
import { Effect } from "effect"
import { respondWithError } from "../server/respond.js"
import { unknownRoute } from "../server/unmatched.js"

export interface ConsoleFile {
  readonly type: string
  readonly bytes: Uint8Array
  readonly gzipped: Uint8Array
}

/** The console's built files by their names, such as `index.html`. */
export type ConsoleFiles = () => Promise<ReadonlyMap<string, ConsoleFile>>

const folder = "/console/"

export const isConsolePath = (path: string): boolean => path === "/" || path === "/console" || path.startsWith(folder)

const contentSecurityPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  "worker-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'"
].join("; ")

const headersFor = (name: string): Record<string, string> => ({
  "content-security-policy": contentSecurityPolicy,
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  vary: "accept-encoding",
  // An asset has a hash of its content in its name.
  "cache-control": name.startsWith("assets/") ? "public, max-age=31536000, immutable" : "no-cache"
})

/** Addresses are relative, so that the console works wherever a host mounts it. */
export const serveConsole = (
  files: ConsoleFiles,
  { url, headers: asked }: HttpServerRequest.HttpServerRequest,
  path: string
): Effect.Effect<HttpServerResponse.HttpServerResponse> => {
  // `path` has lost any slash at its end, on which the page's own addresses depend.
  if (!url.replace(/\?.*/s, "").includes(folder)) {
    return Effect.succeed(HttpServerResponse.redirect("console/", { status: 302 }))
  }
  const name = path.slice(folder.length) || "index.html"
  return Effect.map(Effect.promise(files), (all) => {
    const file = all.get(name)
    if (file === undefined) return respondWithError(unknownRoute("GET", path))
    const isGzipped = /\bgzip\b(?!;q=0(,|$))/.test(asked["accept-encoding"] ?? "")
    const headers = { ...headersFor(name), ...(isGzipped && { "content-encoding": "gzip" }) }
    return HttpServerResponse.uint8Array(isGzipped ? file.gzipped : file.bytes, { contentType: file.type, headers })
  })
}
