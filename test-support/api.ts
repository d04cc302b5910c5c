import { createEngine, type EngineOptions } from "@firebreak/core"
import { Scrypt } from "@firebreak/core/ports"
import { createHandler, type HttpOptions } from "@firebreak/http"
import { Effect, Layer } from "effect"
import { scryptSync } from "node:crypto"
import { onTestFinished } from "vitest"

export const ownerKey = { authUsername: "api_0123456789abcdef0", secret: "s".repeat(64) }
export const owner = { username: "owner@example.com", password: "Correct-Horse-1", apiKey: ownerKey }

/** scrypt at its lowest cost. At the real one, each password would take half a second. */
export const quickScrypt = Layer.succeed(Scrypt, {
  derive: (password, salt) => Effect.sync(() => scryptSync(password, salt, 32, { N: 2 }))
})

export const basic = (username: string, secret: string) =>
  `Basic ${Buffer.from(`${username}:${secret}`).toString("base64")}`

/** A client that shows raw statuses, headers and JSON, because one derived from our schemas would share our mistakes. */
export const clientOf = (
  handler: (request: Request) => Promise<Response>,
  authorization?: string,
  base = "/api/v2"
) => {
  const send = async (method: string, path: string, body?: unknown, headers: Record<string, string> = {}) => {
    const isRaw = typeof body === "string" || body instanceof Uint8Array
    const response = await handler(
      new Request(`http://localhost${base}${path}`, {
        method,
        headers: { ...(authorization && { authorization }), "content-type": "application/json", ...headers },
        body: body === undefined ? null : isRaw ? (body as BodyInit) : JSON.stringify(body)
      })
    )
    const text = await response.text()
    const isJson = response.headers.get("content-type") === "application/json"
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined }
  }
  const expecting = async (status: number, method: string, path: string, body?: unknown) => {
    const response = await send(method, path, body)
    if (response.status !== status) throw new Error(`${method} ${path} answered ${response.status}: ${response.text}`)
    return response.body
  }
  return {
    send,
    /** These four throw unless the call succeeds, and return its body. */
    read: (path: string) => expecting(200, "GET", path),
    create: (path: string, body: unknown) => expecting(201, "POST", path, body),
    update: (path: string, body: unknown) => expecting(204, "PUT", path, body),
    remove: (path: string) => expecting(204, "DELETE", path)
  }
}

/** A new engine with its API, called as the owner of org 1. It closes when the test ends. */
export const startApi = async (options: HttpOptions & EngineOptions = {}) => {
  const { storage, provide = Layer.empty, firstOrg = { name: "Test", owner }, ...http } = options
  const engine = await createEngine({ storage, firstOrg, provide: Layer.merge(quickScrypt, provide) })
  onTestFinished(() => engine.close())
  const handler = createHandler(engine, http)
  return { engine, handler, ...clientOf(handler, basic(ownerKey.authUsername, ownerKey.secret)) }
}
