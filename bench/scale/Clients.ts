import { setMaxListeners } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import type { Credentials } from "./estate.js"
import type { Call, Server } from "./servers.js"

/** Parsing every policy would take more of the machine than the server does. A match would keep the whole text alive. */
const longSetsIn = (policy: string): Array<string> =>
  Array.from(policy.matchAll(/"id":("\w+"),"(?:base"|addresses":\[[^\]]{4000})/g), ([, id = ""]) => JSON.parse(id))

/** Agents and operators at work on one server. */
export class Clients {
  readonly errors: Array<unknown> = []
  readonly latencies = new Map<string, Array<number>>()
  readonly delivered = { policies: 0, bytes: 0 }
  /** The digest of the policy that each waiting agent holds. */
  readonly held = new Map<Credentials, string>()
  /** The ids of the long address sets that each holds, for those that take changes. */
  readonly heldSets = new Map<Credentials, ReadonlyArray<string>>()
  private readonly work = new AbortController()
  private readonly waits = new AbortController()
  private readonly running: Array<Promise<void>> = []

  constructor(private readonly server: Server) {
    setMaxListeners(0, this.work.signal, this.waits.signal)
  }

  async call(kind: string, path: string, call?: Call): Promise<string> {
    const start = performance.now()
    const { text } = await this.server.call(path, { keep: true, ...call })
    const millis = performance.now() - start
    if (this.latencies.get(kind)?.push(millis) === undefined) this.latencies.set(kind, [millis])
    return text
  }

  /** Starts the steps on schedule whether or not earlier ones have ended, so a slow server is given no relief. */
  every(seconds: number, step: (number: number) => Promise<unknown>): void {
    const run = async (): Promise<void> => {
      const start = performance.now()
      const open = new Set<Promise<unknown>>()
      for (let number = 0; !this.work.signal.aborted; number++) {
        const done: Promise<unknown> = step(number)
          .catch((error) => this.errors.push(error))
          .then(() => open.delete(done))
        open.add(done)
        const pause = start + (number + 1) * seconds * 1000 - performance.now()
        if (pause > 0) await sleep(pause, null, { signal: this.work.signal }).catch(() => {})
      }
      await Promise.all(open)
    }
    this.running.push(run())
  }

  async fetchPolicy(as: Credentials): Promise<void> {
    const sets = this.heldSets.get(as)
    const path = `/agent/v1/policy?wait=300${sets ? `&held_sets=${encodeURIComponent(JSON.stringify(sets))}` : ""}`
    const headers = { "if-none-match": this.held.get(as) ?? "" }
    const answer = await this.server.call(path, { as, headers, keep: sets !== undefined, signal: this.waits.signal })
    if (answer.status === 304) return
    this.held.set(as, answer.etag?.replaceAll('"', "") ?? "")
    if (sets !== undefined) this.heldSets.set(as, longSetsIn(answer.text))
    this.delivered.policies++
    this.delivered.bytes += answer.bytes
  }

  async keepWaiting(as: Credentials): Promise<void> {
    const { signal } = this.waits
    while (!signal.aborted) {
      try {
        await this.fetchPolicy(as)
      } catch (error) {
        if (signal.aborted) return
        this.errors.push(error)
        await sleep(1000)
      }
    }
  }

  async stopWork(): Promise<void> {
    this.work.abort()
    await Promise.all(this.running)
  }

  stopWaiting(): void {
    this.waits.abort()
  }
}
