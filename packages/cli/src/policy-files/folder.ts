/** The YAML files of a folder on disk. */
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js"
import { policyFileLimits } from "@firebreak/core"
import type { PolicyFile } from "@firebreak/core/internal"
import { Effect } from "effect"
import { readFileSync, statSync } from "node:fs"
import { attempt, Failure } from "../command/Failure.js"
import { filesAt } from "../flow-imports/files.js"

const textOf = (path: string): Effect.Effect<string, Failure> =>
  Effect.flatMap(
    attempt(`read ${path}`, () => readFileSync(path)),
    (bytes) =>
      Effect.try({
        try: () => new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes),
        catch: () => new Failure({ message: `${path} is not UTF-8 text. Save it as UTF-8` })
      })
  )

/** All that are below the folder, but for hidden ones. Each path starts with the folder's. */
export const yamlIn = (folder: string): Effect.Effect<Array<PolicyFile>, Failure> =>
  Effect.gen(function* () {
    const stats = yield* attempt(`read ${folder}`, () => statSync(folder))
    // One file is mostly a part of the policy, and applying it would delete the rest.
    if (!stats.isDirectory())
      return yield* new Failure({ message: `${folder} is a file. Give the folder that holds it` })
    const paths = (yield* filesAt(folder, new Set())).filter((path) => /\.ya?ml$/i.test(path))
    const bytes = yield* attempt(`read ${folder}`, () => paths.reduce((sum, path) => sum + statSync(path).size, 0))
    const { files, totalLength } = policyFileLimits
    if (paths.length > files || bytes > totalLength) {
      const most = `${files.toLocaleString("en")} YAML files and ${totalLength / 2 ** 20} MiB`
      return yield* new Failure({ message: `${folder} is too large. A folder may hold at most ${most}` })
    }
    return yield* Effect.forEach(paths, (path) => Effect.map(textOf(path), (content) => ({ path, content })))
  })

export const policyIn = (folder: string): Effect.Effect<Array<PolicyFile>, Failure> =>
  Effect.filterOrFail(
    yamlIn(folder),
    ({ length }) => length > 0,
    () =>
      new Failure({
        message: `There is no .yaml or .yml file in ${folder}. To start, see: firebreak policy export --help`
      })
  )
