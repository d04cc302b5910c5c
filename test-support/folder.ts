import { Effect } from "effect"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { onTestFinished } from "vitest"

const makeFolder = () => mkdtempSync(join(tmpdir(), "firebreak-"))
const removeFolder = (folder: string) => rmSync(folder, { recursive: true, force: true })

/** An empty folder that is removed when the test ends. */
export const scratchFolder = (): string => {
  const folder = makeFolder()
  onTestFinished(() => removeFolder(folder))
  return folder
}

/** An empty folder that is removed with the scope. */
export const temporaryFolder = Effect.acquireRelease(Effect.sync(makeFolder), (folder) =>
  Effect.sync(() => removeFolder(folder))
)

export const temporaryFile = Effect.map(temporaryFolder, (folder) => join(folder, "firebreak.db"))
