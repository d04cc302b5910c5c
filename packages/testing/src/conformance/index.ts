import { describe } from "vitest"
import { catalogTests } from "./catalog.js"
import { eventLogTests } from "./eventLog.js"
import { flowHistoryTests } from "./flow-history.js"
import { flowTests } from "./flows.js"
import { type MakeStore, storeTest } from "./harness.js"
import { jobTests } from "./jobs.js"
import { leaseTests } from "./leases.js"
import { presenceTests } from "./presence.js"

export type { MakeStore }

/** Declares, as Vitest tests, what every storage adapter must do. Each test gets a store of its own. */
export const describeStorage = (name: string, makeStore: MakeStore): void => {
  const test = storeTest(makeStore)
  describe(name, () => {
    describe("Catalog", () => catalogTests(test))
    describe("EventLog", () => eventLogTests(test))
    describe("FlowStore", () => flowTests(test))
    describe("FlowStore over many days", () => flowHistoryTests(test))
    describe("JobStore", () => jobTests(test))
    describe("Leases", () => leaseTests(test))
    describe("Presence", () => presenceTests(test))
  })
}
