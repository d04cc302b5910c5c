import { pgStorage } from "@firebreak/storage-pg"
import { describeStorage } from "@firebreak/testing/conformance"
import { Effect } from "effect"
import { anyPostgres, usePostgres } from "../../../../test-support/postgres.js"
import { describeWith } from "../../../../test-support/requirement.js"

describeWith(anyPostgres, "conformance on PostgreSQL", () =>
  describeStorage(
    "PostgreSQL",
    Effect.map(usePostgres(), (url) => pgStorage({ url }))
  )
)
