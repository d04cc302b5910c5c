import { availableParallelism } from "node:os"
import { defineConfig } from "vitest/config"
import { SlowFirst } from "./test-support/SlowFirst.js"
import { suite } from "./test-support/suites.js"

// This condition points each workspace package at its source, so tests need no build.
const conditions = ["firebreak-source"]

// Tests of real servers spend time waiting, which on two cores a third worker fills.
const workers = Math.max(3, availableParallelism())

export default defineConfig(({ mode }) => ({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: suite(mode),
    globalSetup: ["test-support/globalSetup.ts"],
    setupFiles: ["test-support/setup.ts"],
    // Loading the packages takes longer than most files' tests, so a worker does it once. Files must leave no state behind.
    isolate: false,
    // With a lower minimum, the pool retires idle workers near the end and fails with "Terminating worker thread".
    minWorkers: workers,
    maxWorkers: workers,
    // Effect makes many short-lived objects, and a larger young generation collects them less often.
    poolOptions: { forks: { execArgv: ["--min-semi-space-size=64", "--max-semi-space-size=64"] } },
    sequence: { sequencer: SlowFirst },
    // No test is about time, so these only end one that hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    silent: "passed-only"
  }
}))
