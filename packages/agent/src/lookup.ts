// The agent's own look-ups of its server's name. The table lets them pass by the agent's group, whatever the policy says.
import { Effect, Fiber, Option } from "effect"
import { lookup, Resolver } from "node:dns/promises"
import { type Address, parseAddress } from "./addresses.js"
import { attempt, Failure } from "./Failure.js"
import { readResolvers } from "./names/resolvers.js"

/** How long a stub on the host may take before the agent asks the stub's own resolvers. */
const stubSeconds = 3

const askDirectly = async (host: string, servers: ReadonlyArray<string>): Promise<Array<string>> => {
  const resolver = new Resolver({ timeout: 2000, tries: 2 })
  resolver.setServers(servers)
  const answers = await Promise.allSettled([resolver.resolve4(host), resolver.resolve6(host)])
  return answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []))
}

export const resolveServer = (url: string): Effect.Effect<Array<Address>, Failure> =>
  Effect.gen(function* () {
    const host = new URL(url).hostname.replace(/^\[|\]$/g, "")
    const usable = (find: () => Promise<Array<string>>): Effect.Effect<Array<Address>, Failure> =>
      attempt(`resolve ${host}`, find).pipe(
        Effect.map((found) => [...new Set(found.flatMap((address) => Option.toArray(parseAddress(address))))].sort()),
        Effect.filterOrFail(
          (addresses) => addresses.length > 0,
          () => new Failure({ message: `${host} has no usable address` })
        )
      )
    const { configured, upstream } = yield* Effect.promise(readResolvers)
    const usual = yield* Effect.fork(
      usable(async () => (await lookup(host, { all: true })).map(({ address }) => address))
    )
    // A stub or a caching daemon is another process, whose queries a quarantine blocks like any other's.
    const servers = (upstream.length > 0 ? upstream : configured).map((resolver) => resolver.host)
    return yield* Fiber.join(usual).pipe(
      Effect.timeout(`${stubSeconds} seconds`),
      Effect.orElse(() => usable(() => askDirectly(host, servers))),
      Effect.orElse(() => Fiber.join(usual))
    )
  })
