// Writes the demo company in the current stored format, with a few facts about it, for the test that opens a database
// of every format. Run it once for each new format: npm run fixture
import { createEngine, firstOrg, onBehalfOf, systemCaller } from "@firebreak/core"
import { formatVersion } from "@firebreak/storage-sql"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { buildDemo } from "@firebreak/testing"
import { Runtime } from "effect"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { gzipSync } from "node:zlib"

const folder = mkdtempSync(join(tmpdir(), "firebreak-"))
const filename = join(folder, "firebreak.db")
const apiKey = { authUsername: "api_f1", secret: "opens-only-this-fixture" }
const engine = await createEngine({
  storage: sqliteStorage({ filename }),
  firstOrg: { name: "Fixture", owner: { username: "owner@example.com", apiKey } }
})
await Runtime.runPromise(engine.runtime)(onBehalfOf(systemCaller)(buildDemo(firstOrg)))

const namesOf = ({ items }: { readonly items: ReadonlyArray<{ readonly name: string | null }> }) =>
  items.map(({ name }) => name).sort()

const facts = {
  apiKey,
  versions: (await engine.provisioning.versions(firstOrg, {})).items.length,
  names: {
    "/orgs/1/workloads": namesOf(await engine.workloads.list(firstOrg, {})),
    "/orgs/1/sec_policy/active/rule_sets": namesOf(await engine.ruleSets.list(firstOrg, { version: "active" })),
    "/orgs/1/sec_policy/1/services": namesOf(await engine.services.list(firstOrg, { version: 1 }))
  }
}
await engine.close()

const fixture = (extension: string): URL =>
  new URL(`../packages/cli/test/fixtures/format-${formatVersion}.${extension}`, import.meta.url)
writeFileSync(fixture("db.gz"), gzipSync(readFileSync(filename)))
writeFileSync(fixture("json"), `${JSON.stringify(facts, null, 2)}\n`)
rmSync(folder, { recursive: true })
