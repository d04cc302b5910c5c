// An integration, and its tests against the double. Any test runner will do.
import { type Client, RequestFailed } from "@firebreak/http"
import { createDouble, type Double } from "@firebreak/testing"
import { afterEach, beforeEach, describe, expect, it } from "vitest"

/** The integration: it moves a host out of its application, and tries again when the server is busy. */
const quarantine = async (client: Client, hostname: string, attempts = 3): Promise<void> => {
  try {
    const [host] = await client.workloads.list({ query: { hostname } })
    const [label] = await client.labels.list({ query: { key: "role", value: "quarantine" } })
    if (host === undefined || label === undefined) throw new Error(`Cannot quarantine ${hostname}`)
    await client.workloads.update({ href: host.href, body: { labels: [{ href: label.href }] } })
  } catch (error) {
    if (!(error instanceof RequestFailed && [429, 503].includes(error.status) && attempts > 1)) throw error
    await new Promise((resolve) => setTimeout(resolve, 1000 * Number(error.headers.get("retry-after"))))
    await quarantine(client, hostname, attempts - 1)
  }
}

// The estate is built once, and each test gets a fork of it.
const built = await createDouble({
  estate: {
    labels: { role: ["quarantine"] },
    workloads: {
      "web-1": { labels: { role: "web" }, address: "10.0.0.1", mode: "full", agent: true },
      "db-1": { labels: { role: "db" }, address: "10.0.0.2", mode: "full", agent: true }
    },
    ruleSets: { Shop: { rules: [{ from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }] } }
  }
})
const prepared = await built.snapshot()
await built.close()

describe("quarantine", () => {
  let double: Double
  beforeEach(async () => void (double = await prepared.fork()))
  afterEach(() => double.close())

  const reachesDatabase = async (): Promise<boolean> =>
    (await double.fleet.connect({ from: "web-1", to: "db-1", service: "tcp/5432" })).connected

  it("cuts a host off by its next heartbeat", async () => {
    await quarantine(double.client, "web-1")
    expect(await reachesDatabase()).toBe(true)
    await double.advance("5 minutes")
    expect(await reachesDatabase()).toBe(false)
  })

  it("holds even when the host's own agent has stopped listening", async () => {
    double.fleet.agent("web-1").fallSilent()
    await quarantine(double.client, "web-1")
    await double.fleet.sync()
    expect(await reachesDatabase()).toBe(false)
  })

  it("gets through a busy server", async () => {
    double.faults.add({ type: "throttled", method: "PUT", times: 2, retryAfterSeconds: 0 })
    await quarantine(double.client, "web-1")
    await double.fleet.sync()
    expect(await reachesDatabase()).toBe(false)
  })
})
