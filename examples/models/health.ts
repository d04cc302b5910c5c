// One server's health follows its readings, its thresholds and its storage, which this example plays itself.
import { createEngine, memoryStorage, StorageError } from "@firebreak/core"
import { Catalog, DatabaseProbe, HostProbe, Presence } from "@firebreak/core/ports"
import { accepted, type CommandOf, follows, models } from "@firebreak/testing/properties"
import { Context, Effect, FastCheck as fc, Layer, Logger, LogLevel } from "effect"

export const start = async () => {
  const readings: Record<string, number | null> = { cpu: 0, memory: 0, disk: 0, replicationLag: 0 }
  let isStorageUp = true

  const ifUp = <A, E>(effect: Effect.Effect<A, E>): Effect.Effect<A, E | StorageError> =>
    Effect.suspend<A, E | StorageError, never>(() =>
      isStorageUp ? effect : new StorageError({ message: "It is down" })
    )
  const storage = Layer.map(memoryStorage, (ports) => {
    const [catalog, presence] = [Context.get(ports, Catalog), Context.get(ports, Presence)]
    return ports.pipe(
      Context.add(Catalog, {
        ...catalog,
        changesSince: (since) => ifUp(catalog.changesSince(since)),
        transact: (since, decide) => ifUp(catalog.transact(since, decide)),
        contains: (head) => ifUp(catalog.contains(head))
      }),
      Context.add(Presence, {
        ...presence,
        read: (space, keys) => ifUp(presence.read(space, keys)),
        write: (space, entries) => ifUp(presence.write(space, entries))
      })
    )
  })

  const host = Effect.sync(() => {
    const { cpu: cpuPercent = null, memory: memoryPercent = null, disk: diskPercent = null } = readings
    return { hostname: "pce", ipAddress: "10.0.0.1", uptimeSeconds: 1, cpuPercent, memoryPercent, diskPercent }
  })
  const database = Effect.sync(() => ({
    upgradePending: false,
    standbys: [{ primaryFqdn: "one", replicaFqdn: "two", lagSeconds: readings["replicationLag"] ?? null }]
  }))
  const { health, close } = await createEngine({
    storage,
    provide: Layer.mergeAll(
      Layer.succeed(HostProbe, { node: null, read: host }),
      Layer.succeed(DatabaseProbe, [{ name: "agent", read: database }]),
      Logger.minimumLogLevel(LogLevel.None)
    )
  })

  return {
    perform: async (command: CommandOf<typeof models.health>) => {
      if (typeof command === "string") isStorageUp = command === "regainStorage"
      else if ("measure" in command) readings[command.measure.metric] = command.measure.reading
      else {
        const { metric, ...setting } = command.configure
        // The model counts a write to storage that is down as refused.
        return accepted(health.updateThresholds({ [metric]: setting })).catch((error: unknown) =>
          error instanceof StorageError ? false : Promise.reject(error)
        )
      }
      return true
    },
    observe: async () => (await health.report()).status,
    close
  }
}

await fc.assert(follows(models.health, start), { seed: 1, numRuns: 3 })
console.log("The health status follows the model")
