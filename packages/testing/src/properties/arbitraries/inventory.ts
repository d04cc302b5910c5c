// A small world in which things collide: few labels, addresses and ports, so that most rules nearly match most flows.
import type { EnforcementMode } from "@firebreak/core"
import { FastCheck as fc, Predicate, Record } from "effect"
import type { WorkloadSpec } from "../../estate/model.js"
import { type Arbitrary, pick, rarely, some, weighted } from "./choices.js"

export const labels = { role: ["web", "db"], env: ["prod", "dev", "qa"], "os.zone": ["a", "b"] } as const

/** The workloads that every generated estate has. */
export const workloadNames: ReadonlyArray<string> = ["w0", "w1", "w2", "w3", "w4", "w5"]

// Some addresses lie on the edges of the policy's blocks, and `::a00:1` has the bits of 10.0.0.1.
// prettier-ignore
export const hostAddresses = ["10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4", "10.0.1.1", "fd00::1", "FD00:0::2", "::a00:1"]
// prettier-ignore
export const otherAddresses = ["192.0.2.1", "192.0.2.1", "fd00::9", "0.0.0.0", "10.0.0.255", "10.0.1.0", "255.255.255.255"]

const valueAmong = (values: readonly [string, ...Array<string>]): Arbitrary<string | undefined> =>
  weighted<string | undefined>([6, pick(values[0], ...values)], [1, pick(undefined)])

/** Values by key. Now and then a key is missing. */
export const labelSet: Arbitrary<Record<string, string>> = fc
  .record(Record.map(labels, valueAmong))
  .map((values) => Record.filter(values, Predicate.isString))

/** One workload's addresses: mostly one, and at times none, many, or some that count for nothing in policy. */
export const addresses: Arbitrary<ReadonlyArray<string>> = weighted<ReadonlyArray<string>>(
  [6, some(pick(...hostAddresses), 1, 1)],
  [3, some(pick(...hostAddresses, "127.0.0.1", "fe80::1"), 0, 3)],
  [1, fc.shuffledSubarray(hostAddresses, { minLength: 5 })]
)

// prettier-ignore
export const mode: Arbitrary<EnforcementMode> = pick("full", "full", "full", "selective", "selective", "visibility_only", "idle")

export const workload: Arbitrary<WorkloadSpec> = fc
  .tuple(
    fc.record({ labels: labelSet, address: addresses, os: pick("ubuntu", "win-server", "Windows", "darwin") }),
    weighted<WorkloadSpec>(
      [5, fc.record({ mode, offline: rarely(pick(true), undefined), suspended: rarely(pick(true), false, 7) })],
      [1, pick({})]
    )
  )
  .map(([host, agent]) => ({ ...host, ...agent }))
