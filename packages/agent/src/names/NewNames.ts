import { encode, RECURSION_DESIRED } from "dns-packet"
import { execFile } from "node:child_process"
import { setTimeout as sleep } from "node:timers/promises"
import { isHostName, isWildcard, normalName } from "./patterns.js"
import { exchange, type Hear } from "./relay.js"
import type { Resolver } from "./resolvers.js"

/** How long a policy waits for the addresses of its new names. Later answers still count. */
const longestWaitMillis = 1000

const patienceMillis = 2000
const queriesAtOnce = 32

/** These daemons also answer over a local socket, where the agent hears nothing. A host may have neither. */
const flushCaches = (): Array<Promise<unknown>> =>
  Object.entries({ resolvectl: ["flush-caches"], nscd: ["--invalidate", "hosts"] }).map(
    ([program, args]) => new Promise((resolve) => execFile(program, args, { timeout: patienceMillis }, resolve))
  )

/**
 * Makes up for the answers that were given before a policy named them, since whoever holds one does not ask again. An
 * exact name is looked up. For a wildcard, all that can be done is to empty the host's caches.
 */
export class NewNames {
  private known = new Set<string>()

  constructor(private readonly hear: Hear) {}

  async catchUpWith(patterns: ReadonlyArray<string>, resolvers: ReadonlyArray<Resolver>): Promise<void> {
    const before = this.known
    this.known = new Set(patterns.map(normalName))
    const added = [...this.known].filter((pattern) => !before.has(pattern))
    if (added.length === 0) return
    const left = added.filter(isHostName)
    const lookUpRest = async (): Promise<void> => {
      for (let name = left.pop(); name !== undefined; name = left.pop()) {
        if (this.known.has(name))
          await Promise.all([this.lookUp(name, "A", resolvers), this.lookUp(name, "AAAA", resolvers)])
      }
    }
    const work = [
      ...Array.from({ length: queriesAtOnce / 2 }, lookUpRest),
      ...(added.some(isWildcard) ? flushCaches() : [])
    ]
    await Promise.race([Promise.all(work), sleep(longestWaitMillis)])
  }

  clear(): void {
    this.known.clear()
  }

  private async lookUp(name: string, type: "A" | "AAAA", resolvers: ReadonlyArray<Resolver>): Promise<void> {
    const query = encode({ type: "query", flags: RECURSION_DESIRED, questions: [{ name, type }] })
    for (const resolver of resolvers) {
      const answer = await exchange(resolver, query, AbortSignal.timeout(patienceMillis))
      if (answer !== null && answer !== "refused") return this.hear(answer)
    }
  }
}
