import { chmodSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import type { TestProject } from "vitest/node"

declare module "vitest" {
  interface ProvidedContext {
    /** Holds what outlives a test file, and is removed when the run ends. */
    runFolder: string
  }
}

export default (project: TestProject) => {
  const folder = mkdtempSync(join(tmpdir(), "firebreak-run-"))
  // One test runs a command from here as another user.
  chmodSync(folder, 0o755)
  project.provide("runFolder", folder)
  return () => rmSync(folder, { recursive: true, force: true })
}
