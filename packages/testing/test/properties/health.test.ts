import { createEngine, memoryStorage, StorageError } from "@firebreak/core"
import { Catalog, DatabaseProbe, HostProbe, Presence } from "@firebreak/core/ports"
import { Context, Effect, FastCheck as fc, Layer, Logger, LogLevel } from "effect"
import { describe, expect, it } from "vitest"
import { follows, models, searchSettings } from "../../src/properties/index.js"

const { seed, effort } = searchSettings()

/** An engine whose probes read `machine`, and whose storage fails while `machine.isStorageUp` is false. */
const engineOn = (machine) => {
  const down = new StorageError({ message: "The database is down" })
  const breakable = (port, names) => (ports) => {
    const real = Context.get(ports, port)
    const guarded = names.map((name) => [
      name,
      (...args) => Effect.suspend(() => (machine.isStorageUp ? real[name](...args) : down))
    ])
    return Context.add(ports, port, { ...real, ...Object.fromEntries(guarded) })
  }
  const host = () => ({
    hostname: "pce",
    ipAddress: "10.0.0.1",
    uptimeSeconds: 1,
    cpuPercent: machine.cpu,
    memoryPercent: machine.memory,
    diskPercent: machine.disk
  })
  const database = () => ({
    upgradePending: false,
    standbys: [{ primaryFqdn: "one", replicaFqdn: "two", lagSeconds: machine.replicationLag }]
  })
  return createEngine({
    storage: memoryStorage.pipe(
      Layer.map(breakable(Catalog, ["changesSince", "transact", "contains"])),
      Layer.map(breakable(Presence, ["read", "write"]))
    ),
    provide: Layer.mergeAll(
      Layer.succeed(HostProbe, { node: null, read: Effect.sync(host) }),
      Layer.succeed(DatabaseProbe, [{ name: "agent", read: Effect.sync(database) }]),
      Logger.minimumLogLevel(LogLevel.None)
    )
  })
}

describe("the engine follows the model", () => {
  it("of the health status", async () => {
    const shown = new Set()
    const start = async () => {
      const machine = { cpu: 0, memory: 0, disk: 0, replicationLag: 0, isStorageUp: true }
      const { health, close } = await engineOn(machine)
      const perform = async (command) => {
        if (command.configure) {
          const { metric, ...setting } = command.configure
          return health.updateThresholds({ [metric]: setting }).then(
            () => true,
            (error) => (["InvalidInput", "StorageError"].includes(error._tag) ? false : Promise.reject(error))
          )
        }
        if (command.measure) machine[command.measure.metric] = command.measure.reading
        else machine.isStorageUp = command === "regainStorage"
        return true
      }
      const observe = async () => {
        const { status } = await health.report()
        shown.add(status)
        return status
      }
      return { perform, observe, close }
    }
    await fc.assert(follows(models.health, start), { seed, numRuns: 20 * effort, unbiased: true })
    expect([...shown].sort()).toEqual(["critical", "normal", "warning"])
  })
})
