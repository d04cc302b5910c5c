import { Schema } from "effect"

export const QuarantineRecord = Schema.Struct({
  reason: Schema.String,
  since: Schema.String,
  addresses: Schema.Array(Schema.String)
})
