import { defineConfig } from "vitest/config"
import configOf from "../vitest.config.js"

const tests = configOf({ command: "serve", mode: "test" })

export default defineConfig({
  ...tests,
  test: { ...tests.test, include: ["packages/*/test/*.bench.ts"], reporters: ["dot"], testTimeout: 0 }
})
