import { EventLog } from "@firebreak/core/ports"
import { pgStorage } from "@firebreak/storage-pg"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { Effect } from "effect"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, vi } from "vitest"
import type { Server } from "../../../../test-support/command.js"

const everything = "?max_results=100000"
const listsInProvision = 3

export const labelValues = async (server: Server) =>
  (await server.get(`/orgs/1/labels${everything}`)).map(({ value }) => value)

const storedEvents = (database: string) =>
  Effect.gen(function* () {
    const [log, all] = [yield* EventLog, []]
    // A read may stop short of its limit.
    for (;;) {
      const page = yield* log.read({ afterPosition: all.at(-1)?.position ?? 0 }, { order: "oldest_first", limit: 1000 })
      if (page.length === 0) return all.map(({ body }) => JSON.parse(body))
      all.push(...page)
    }
  }).pipe(
    Effect.provide(database.includes("://") ? pgStorage({ url: database }) : sqliteStorage({ filename: database })),
    Effect.runPromise
  )

/** Concurrent writers and provisioners, which remember what was acknowledged and can hold a server to it. */
export class Load {
  private readonly labels = new Map<string, string>()
  private readonly versions = new Map<string, string>()
  private readonly workers: Array<Promise<void>> = []
  private serial = 0
  private running = false
  /** Each call that was not acknowledged, with its status if it was answered at all. */
  readonly failures: Array<{ server: Server; status: number | null }> = []

  get acknowledged(): number {
    return this.labels.size + this.versions.size
  }

  /** `afterLabel` runs as soon as a label has been acknowledged. */
  start(server: Server, afterLabel = async (_href: string) => {}): void {
    this.running = true
    const post = async (path: string, body: unknown) => {
      const answer = await server.call("POST", `/orgs/1${path}`, body).catch(() => null)
      if (answer?.status === 201) return answer.body.href
      this.failures.push({ server, status: answer?.status ?? null })
      await sleep(50)
      return null
    }
    const label = async () => {
      const value = `label-${++this.serial}`
      const href = await post("/labels", { key: "app", value })
      if (href === null) return
      this.labels.set(value, href)
      await afterLabel(href)
    }
    const provision = async () => {
      const batch = `batch-${++this.serial}`
      const lists = []
      for (let index = 0; index < listsInProvision; index++) {
        const list = { name: `${batch}/${index}`, ip_ranges: [{ from_ip: "192.0.2.0/24" }] }
        lists.push({ href: await post("/sec_policy/draft/ip_lists", list) })
        if (lists[index].href === null) return
      }
      const href = await post("/sec_policy", { update_description: batch, change_subset: { ip_lists: lists } })
      if (href !== null) this.versions.set(batch, href)
    }
    const repeat = async (step: () => Promise<void>) => {
      while (this.running) await step()
    }
    this.workers.push(...[label, label, provision, provision].map(repeat))
  }

  /** Waits until this many more labels and provisions have been acknowledged. */
  async progress(count = 4): Promise<void> {
    const goals = [this.labels, this.versions]
      .map((done) => () => done.size)
      .map((size) => [size, size() + count] as const)
    await vi.waitUntil(() => goals.every(([size, goal]) => size() >= goal), { timeout: 40_000, interval: 7 })
  }

  async stop(): Promise<void> {
    this.running = false
    await Promise.all(this.workers.splice(0))
  }

  /** Every acknowledged write is there once, each stored write has its audit event, and no provision is partial. */
  async verify(server: Server, database: string): Promise<void> {
    const labels = await server.get(`/orgs/1/labels${everything}`)
    expect(Object.fromEntries(labels.map(({ value, href }) => [value, href]))).toMatchObject(
      Object.fromEntries(this.labels)
    )
    expect(new Set(labels.map(({ href }) => href)).size).toBe(labels.length)

    const versions = await server.get(`/orgs/1/sec_policy${everything}`)
    const hrefs = Object.fromEntries(versions.map(({ commit_message, href }) => [commit_message, href]))
    expect(hrefs).toMatchObject(Object.fromEntries(this.versions))
    const numbers = versions.map(({ version }) => Number(version)).sort((a, b) => a - b)
    expect(numbers).toEqual(numbers.map((_, index) => index + 1))

    const batches = Object.keys(hrefs).filter((message) => message.startsWith("batch-"))
    const active = await server.get(`/orgs/1/sec_policy/active/ip_lists${everything}&name=batch-`)
    expect(active.map(({ name }) => name.split("/")[0]).sort()).toEqual(
      batches.flatMap((batch) => Array(listsInProvision).fill(batch)).sort()
    )

    const events = await storedEvents(database)
    const ofType = (wanted: string) => events.filter(({ type }) => type === wanted)
    expect(
      ofType("label.create")
        .map(({ changes }) => changes[0].summary.value)
        .sort()
    ).toEqual(labels.map(({ value }) => value).sort())
    expect(ofType("sec_policy.create")).toHaveLength(batches.length)

    expect(this.failures.filter(({ status }) => status !== null && status !== 503)).toEqual([])
  }
}
