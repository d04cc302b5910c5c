import { sqliteStorage } from "@firebreak/storage-sqlite"
import { describeStorage } from "@firebreak/testing/conformance"
import { Effect } from "effect"
import { temporaryFile } from "../../../../test-support/folder.js"

describeStorage(
  "SQLite",
  Effect.map(temporaryFile, (filename) => sqliteStorage({ filename }))
)
