import { createEngine, systemCaller } from "@firebreak/core"
import { createClient } from "@firebreak/http"
import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "vitest"
import { entryPoints, root } from "../../../scripts/workspace.js"

const notPublic = ["core/internal", "storage-sql/driver"]

/** Types leave no trace at run time, so the names are read from the source. */
const namesIn = (file) =>
  [
    ...readFileSync(file, "utf8").matchAll(
      /^export (?:(type )?\{([^}]*)\}|\* as (\w+) from "(.*)\.js"|const (\w+)|.*)/gm
    )
  ].flatMap(([statement, type = "", list, namespace, module, constant]) => {
    if (list !== undefined) return list.split(",").map((name) => (type + name.trim()).replace(/\w+ as /, ""))
    if (namespace !== undefined) {
      return namesIn(join(dirname(file), `${module}.ts`)).map((name) => name.replace(/\w+$/, `${namespace}.$&`))
    }
    if (constant !== undefined) return constant
    throw new Error(`An entry point must list its names, and ${file} has: ${statement}`)
  })

const operationsOf = (services) =>
  Object.entries(services).map(([name, service]) => `${name}: ${Object.keys(service).sort().join(" ")}`)

// A name that was released stays for good. After adding one, run: npx vitest run surface -u
it("has exactly the public names that are listed", async () => {
  const engine = await createEngine()
  await engine.close()
  const sections = [
    ...entryPoints
      .filter(({ path }) => !notPublic.includes(path))
      .map(({ path, source }) => [`@firebreak/${path}`, namesIn(join(root, "packages", source))]),
    ["createEngine()", operationsOf(engine.as(systemCaller))],
    ["createClient()", operationsOf(createClient({ url: "http://localhost" }))]
  ]
  const text = sections.map(([title, names]) => [title, ...names.sort()].join("\n  ")).join("\n\n")
  await expect(`${text}\n`).toMatchFileSnapshot("surface.txt")
})
