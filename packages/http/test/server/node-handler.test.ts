import { createEngine, firstOrg, hostCaller } from "@firebreak/core"
import { createNodeHandler } from "@firebreak/http"
import { once } from "node:events"
import { createServer } from "node:http"
import { json } from "node:stream/consumers"
import { describe, expect, it, onTestFinished } from "vitest"

const users = { ada: { id: "ada/1", name: "ada@example.com", roles: [{ role: "admin" }] } }

/** `around` stands for the host's middleware. */
const serve = async (around = (handler) => handler) => {
  const apiKey = { authUsername: `api_${"1".repeat(17)}`, secret: "2".repeat(64) }
  const engine = await createEngine({ firstOrg: { name: "Example", owner: { username: "o@example.com", apiKey } } })
  const handler = createNodeHandler(engine, {
    authenticate: ({ headers: { "x-user": name } }) => {
      if (name === "expired") throw new Error("The secret token has expired")
      return name && hostCaller(users[name])
    }
  })
  const server = createServer(around(handler))
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(async () => {
    server.close().closeAllConnections()
    await engine.close()
  })
  const send = (path, body, headers = { "x-user": "ada" }) =>
    fetch(`http://127.0.0.1:${server.address().port}${path}`, { method: body ? "POST" : "GET", body, headers })
  return { engine, send, key: { authorization: `Basic ${btoa(`${apiKey.authUsername}:${apiKey.secret}`)}` } }
}

const labels = "/api/v2/orgs/1/labels"
const label = JSON.stringify({ key: "app", value: "é" })

describe("the handler for node:http", () => {
  it("shows the host's user in records and in events, with the socket's address", async () => {
    const { send } = await serve()
    const href = "/host_users/ada%2F1"
    expect(await (await send(labels, label)).json()).toMatchObject({ value: "é", created_by: { href } })
    expect(await (await send(`/api/v2/orgs/1/events?created_by=${encodeURIComponent(href)}`)).json()).toMatchObject([
      { created_by: { user: { href, username: "ada@example.com" } }, action: { src_ip: "127.0.0.1" } }
    ])
  })

  it("answers 401 without a challenge, and without the reason, when the host refuses or throws", async () => {
    const { send, key } = await serve()
    for (const headers of [{}, { "x-user": "expired" }, { "x-user": "expired", ...key }]) {
      const response = await send(labels, undefined, headers)
      expect([response.status, response.headers.get("www-authenticate")]).toEqual([401, null])
      expect(await response.text()).not.toContain("secret token")
    }
    expect((await send(labels, undefined, key)).status).toBe(200)
  })

  it("takes a body that the host has parsed, and passes other paths on", async () => {
    const { send } = await serve((handler) => async (request, response) => {
      if (request.method === "POST") request.body = await json(request)
      handler(request, response, () => response.end("the host's"))
    })
    expect((await send(labels, label)).status).toBe(201)
    expect(await (await send("/api/orders")).text()).toBe("the host's")
    expect((await send("/api/v2/orders")).status).toBe(404)
  })

  it("sends a long answer whole, and refuses a long body with its status", async () => {
    const { engine, send } = await serve()
    const inputs = Array.from({ length: 1000 }, (_, index) => ({ name: `w${index}` }))
    await engine.workloads.bulkCreate(firstOrg, inputs)
    expect(await (await send("/api/v2/orgs/1/workloads?max_results=1000")).json()).toHaveLength(1000)
    expect((await send(labels, " ".repeat(9 * 2 ** 20))).status).toBe(413)
  })
})
