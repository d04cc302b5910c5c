import { Context, Effect, Schema } from "effect"

const Figure = Schema.NullOr(Schema.Number)

/** The machine that a server runs on. A figure is null where it cannot be measured. */
export const HostReading = Schema.Struct({
  hostname: Schema.String,
  ipAddress: Schema.String,
  /** All by which others may reach the machine. No workload that has one can be quarantined. */
  addresses: Schema.optional(Schema.Array(Schema.String)),
  uptimeSeconds: Figure,
  cpuPercent: Figure,
  memoryPercent: Figure,
  diskPercent: Figure
})
export type HostReading = typeof HostReading.Type

export interface ProbedHost {
  /** Tells this server from the others on its storage, and stays the same across restarts. Null keeps it unlisted. */
  readonly node: string | null
  readonly read: Effect.Effect<HostReading>
}

/** The port that measures the machine. Core itself is portable and can measure nothing. */
export class HostProbe extends Context.Reference<HostProbe>()("firebreak/HostProbe", {
  defaultValue: (): ProbedHost => ({
    node: null,
    read: Effect.succeed({
      hostname: "localhost",
      ipAddress: "127.0.0.1",
      uptimeSeconds: null,
      cpuPercent: null,
      memoryPercent: null,
      diskPercent: null
    })
  })
}) {}
