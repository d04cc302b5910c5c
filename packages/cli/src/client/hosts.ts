// What the commands that change hosts have in common: naming them, and waiting for their agents.
import { Duration, Effect } from "effect"
import { isIP } from "node:net"
import { Failure } from "../command/Failure.js"
import type { Answer, Client } from "./Client.js"
import { findHost, findLabels, isLabels, itemsOf, type Named } from "./names.js"

/** The fields of a request for HOSTS: names, an address, labels or `all`. */
export const choiceOf = (
  client: Client,
  hosts: string,
  find: (client: Client, name: string) => Effect.Effect<Named, Failure> = findHost
): Effect.Effect<object, Failure> => {
  if (hosts === "all") return Effect.succeed({ all: true })
  if (isIP(hosts)) return Effect.succeed({ address: hosts })
  if (isLabels(hosts)) return Effect.map(findLabels(client, hosts), (labels) => ({ labels }))
  if (itemsOf(hosts).includes("")) return new Failure({ message: "A workload's name cannot be empty" })
  return Effect.forEach(itemsOf(hosts), (name) => find(client, name)).pipe(
    Effect.map((found) => ({ workloads: found.map(({ href }) => href) }))
  )
}

/** Asks until no host is left to wait for. The longer an answer takes, the longer the server is left to its agents. */
export const askWhile = <A>(
  isAwaited: (value: A) => boolean,
  ask: Effect.Effect<Answer<A>, Failure>,
  waitSeconds: number
): Effect.Effect<Answer<A>, Failure> =>
  Effect.gen(function* () {
    const deadline = performance.now() + 1000 * waitSeconds
    for (;;) {
      const [taken, answer] = yield* Effect.timed(ask)
      const leftMillis = deadline - performance.now()
      if (!isAwaited(answer.value) || leftMillis <= 0) return answer
      yield* Effect.sleep(Math.min(leftMillis, Math.max(250, 4 * Duration.toMillis(taken))))
    }
  })
