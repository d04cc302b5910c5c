// The REST API inside another Node framework, here Fastify, with that application's own users.
import { createEngine, hostCaller } from "@firebreak/core"
import { createClient, createHandler } from "@firebreak/http"
import Fastify from "fastify"
import { randomUUID } from "node:crypto"

const sessions = new Map<string, { readonly name: string; readonly role: "admin" | "read_only" }>()

const engine = await createEngine()
const handle = createHandler(engine, {
  // A request without one of the application's sessions may still carry an API key.
  authenticate: (request) => {
    const user = sessions.get(request.headers.get("x-session") ?? "")
    return user && hostCaller({ name: user.name, roles: [{ role: user.role }] })
  }
})

const app = Fastify()
app.addHook("onClose", () => engine.close())
await app.register(
  async (api) => {
    // The handler reads bodies itself, so within this prefix Fastify only collects their bytes.
    api.removeAllContentTypeParsers()
    api.addContentTypeParser("*", { parseAs: "buffer", bodyLimit: 32 * 2 ** 20 }, (_, bytes, done) => done(null, bytes))
    api.all<{ Body: Uint8Array<ArrayBuffer> | undefined }>("/*", ({ url, method, headers, body }) =>
      handle(
        new Request(`http://localhost${url.slice(api.prefix.length)}`, {
          method,
          headers: Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
          body
        })
      )
    )
  },
  { prefix: "/segmentation" }
)

try {
  const client = createClient({ url: `${await app.listen({ host: "127.0.0.1", port: 0 })}/segmentation` })
  for (const role of ["admin", "read_only"] as const) {
    const session = randomUUID()
    sessions.set(session, { name: `The ${role} user`, role })
    const creating = client.labels.create({ headers: { "x-session": session }, body: { key: "app", value: role } })
    console.log(
      `${role}: ${await creating.then(
        ({ href }) => `created ${href}`,
        ({ status }) => `refused with ${status}`
      )}`
    )
  }
} finally {
  await app.close()
}
