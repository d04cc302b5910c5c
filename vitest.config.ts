import { defineConfig } from "vitest/config"

// This condition points each workspace package at its source, so tests need no build.
const conditions = ["firebreak-source"]

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: { include: ["packages/*/test/**/*.test.ts"], testTimeout: 60_000, hookTimeout: 120_000 }
})
