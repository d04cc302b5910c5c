import { defineConfig } from "vitest/config"
import tests from "../vitest.config.js"

export default defineConfig({
  ...tests,
  test: { ...tests.test, include: ["packages/*/test/*.bench.ts"], reporters: ["dot"], testTimeout: 0 }
})
