import { createDouble } from "@firebreak/testing"
import { describe, expect, it, onTestFinished } from "vitest"
import { hostOf } from "../../../../test-support/agents.js"

const arrange = async () => {
  const double = await createDouble({
    estate: {
      labels: { app: ["shop", "mail"], env: ["prod"] },
      workloads: { old: { address: "10.0.0.9", labels: { app: "mail" } } },
      users: { "shop@example.com": { roles: { role: "workload_manager", scope: { app: "shop" } } } }
    }
  })
  onTestFinished(() => double.close())
  const post = async (path, body, { apiKey: { authUsername, secret } } = double.owner) => {
    const headers = {
      "content-type": "application/json",
      ...(path.startsWith("/api") && { authorization: `Basic ${btoa(`${authUsername}:${secret}`)}` })
    }
    const response = await double.fetch(path, { method: "POST", headers, body: JSON.stringify(body) })
    return { status: response.status, body: await response.json() }
  }
  const label = (key, value) => ({ href: `/orgs/1/labels/${double.ids.label(`${key}=${value}`)}` })
  return {
    ...double,
    label,
    old: { href: `/orgs/1/workloads/${double.ids.workload("old")}` },
    ask: (body = {}, who?) => post("/api/v2/orgs/1/pairing_keys", body, who),
    revoke: (body = {}, who?) => post("/api/v2/orgs/1/pairing_keys/revoke", body, who),
    pair: ({ body }, more = {}) =>
      post("/agent/v1/pair", { activation_code: body.activation_code, ...hostOf("new", "10.0.0.1"), ...more })
  }
}

describe("a one-time pairing key", () => {
  it("pairs one host with its labels, in a mode that blocks nothing, and is in no event", async () => {
    const { ask, pair, label, engine } = await arrange()
    const key = await ask({ labels: [label("app", "shop")] })
    expect(key.body).toMatchObject({
      command: `FIREBREAK_ACTIVATION_CODE=${key.body.activation_code} firebreak-agent pair --server ${key.body.server_url}`,
      expires_at: "2025-01-02T00:00:00.000Z"
    })
    expect((await pair(key, { labels: [{ key: "env", value: "prod" }] })).body[0].token).toBe("pairing_profile_locked")
    const id = (await pair(key)).body.workload.href.split("/").at(-1)
    expect(await engine.workloads.get(1, id)).toMatchObject({
      enforcementMode: "visibility_only",
      labelRecords: [{ value: "shop" }]
    })
    expect((await pair(key)).status).toBe(401)
    const events = JSON.stringify(await engine.events.list(1))
    expect([events.includes("pairing_key.create"), events.includes(key.body.activation_code)]).toEqual([true, false])
  })

  it("is void after a day, once revoked, or when one of its labels is deleted", async () => {
    const { ask, pair, revoke, label, advance, engine, ids } = await arrange()
    const [early, late, labelled] = [await ask(), await ask(), await ask({ labels: [label("env", "prod")] })]
    await engine.labels.delete(1, ids.label("env=prod"))
    expect((await pair(labelled)).status).toBe(401)
    await advance("86399 seconds")
    expect((await pair(early)).status).toBe(201)
    await advance("1 second")
    expect((await pair(late)).status).toBe(401)
    const fresh = await ask()
    expect((await ask({ dry_run: true })).body.activation_code).toBeNull()
    expect([(await revoke({ dry_run: true })).body, (await revoke()).body]).toEqual([{ count: 1 }, { count: 1 }])
    expect((await pair(fresh)).status).toBe(401)
  })

  it("makes the host the workload that it is for, whose labels it cannot replace", async () => {
    const { ask, pair, label, old } = await arrange()
    expect((await ask({ workload: old, labels: [label("app", "shop")] })).status).toBe(406)
    expect((await pair(await ask({ workload: old }))).body.workload.href).toBe(old.href)
    expect((await ask({ workload: old })).body.command).toMatch(/ --force$/)
  })

  it("is made and revoked by a workload manager only within their scope", async () => {
    const { ask, revoke, label, old, ids } = await arrange()
    const manager = ids.user("shop@example.com")
    const requests = [{}, { workload: old }, { labels: [label("app", "shop")] }]
    expect(await Promise.all(requests.map(async (body) => (await ask(body, manager)).status))).toEqual([403, 403, 200])
    await ask()
    expect((await revoke({}, manager)).body).toEqual({ count: 1 })
  })
})
