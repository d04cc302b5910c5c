import { HostProbe, type HostReading } from "@firebreak/core/ports"
import { Effect, Layer } from "effect"
import { statfs } from "node:fs/promises"
import { isIPv4 } from "node:net"
import { cpus, freemem, hostname, networkInterfaces, totalmem, uptime } from "node:os"

interface CpuTimes {
  readonly busyMillis: number
  readonly totalMillis: number
}

const percent = (used: number, total: number): number | null =>
  total > 0 ? Math.min(100, Math.max(0, Math.round((100 * used) / total))) : null

const cpuTimes = (): CpuTimes =>
  cpus().reduce(
    (sum, { times: { user, nice, sys, irq, idle } }) => ({
      busyMillis: sum.busyMillis + user + nice + sys + irq,
      totalMillis: sum.totalMillis + user + nice + sys + irq + idle
    }),
    { busyMillis: 0, totalMillis: 0 }
  )

/** In a container with a memory limit, what counts is how near this process is to that limit. */
const memoryPercent = (): number | null => {
  const limit = process.constrainedMemory()
  return limit > 0 && limit < totalmem()
    ? percent(process.memoryUsage.rss(), limit)
    : percent(totalmem() - freemem(), totalmem())
}

/** As `df` does, this leaves out the blocks that only root may use. */
const diskPercent = (folder: string): Effect.Effect<number | null> =>
  Effect.match(
    Effect.tryPromise(() => statfs(folder)),
    {
      onFailure: () => null,
      onSuccess: ({ blocks, bfree, bavail }) => percent(blocks - bfree, blocks - bfree + bavail)
    }
  )

/** Every machine that runs containers or virtual machines has the same addresses on these. */
const localBridges = /^(?:docker|br-[\da-f]{12}$|podman|cni|virbr|lx[cd]br)/

/** Some sandboxes forbid listing the interfaces. */
const ownAddresses: Effect.Effect<ReadonlyArray<string>> = Effect.try(() =>
  Object.entries(networkInterfaces())
    .flatMap(([name, entries = []]) => (localBridges.test(name) ? [] : entries))
    .flatMap(({ internal, address }) => (internal ? [] : address))
).pipe(Effect.orElseSucceed(() => []))

/**
 * Measures this machine, and the disk that holds `folder`. CPU use is the mean of the last one to two minutes, so that
 * a short burst raises no warning. In the probe's first minute it is the mean since the machine started. `port`
 * tells apart the servers on one machine.
 */
export const hostProbe = ({ folder, port }: { readonly folder: string; readonly port?: number }): Layer.Layer<never> =>
  Layer.scoped(
    HostProbe,
    Effect.gen(function* () {
      let older: CpuTimes = { busyMillis: 0, totalMillis: 0 }
      let newer = cpuTimes()
      const sample = Effect.sync(() => {
        older = newer
        newer = cpuTimes()
      })
      yield* sample.pipe(Effect.delay("1 minute"), Effect.forever, Effect.interruptible, Effect.forkScoped)

      const read: Effect.Effect<HostReading> = Effect.gen(function* () {
        const now = cpuTimes()
        const addresses = yield* ownAddresses
        return {
          hostname: hostname(),
          ipAddress: addresses.find(isIPv4) ?? "127.0.0.1",
          addresses,
          uptimeSeconds: Math.floor(uptime()),
          cpuPercent: percent(now.busyMillis - older.busyMillis, now.totalMillis - older.totalMillis),
          memoryPercent: memoryPercent(),
          diskPercent: yield* diskPercent(folder)
        }
      })
      return { node: port === undefined ? hostname() : `${hostname()}:${port}`, read }
    })
  )
