import { availableParallelism } from "node:os"
import { defineConfig } from "vitest/config"

// This condition points each workspace package at its source, so tests need no build.
const conditions = ["firebreak-source"]

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ["packages/*/test/**/*.test.ts"],
    setupFiles: ["test-support/setup.ts"],
    // The default leaves a core idle, which on two cores doubles the time.
    maxWorkers: availableParallelism(),
    // No test is about time, so these only end one that hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    silent: "passed-only"
  }
})
