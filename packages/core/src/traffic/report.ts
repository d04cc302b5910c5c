import { Schema } from "effect"
import type { InvalidInput } from "../base/errors.js"
import { Count, integer, ShortText, text } from "../base/schema/fields.js"
import { Verdict } from "../evaluator/meaning/precedence.js"
import { IcmpType } from "../records/services.js"
import { FlowState, ReportedBoundary, Transmission } from "./model.js"

const maybe = <A>(schema: Schema.Schema<A>): Schema.optional<Schema.NullOr<Schema.Schema<A>>> =>
  Schema.optional(Schema.NullOr(schema))

export const AnyPort = integer(0, 65_535)

/** Gives an end to the workload that has this name and holds the address today, whoever held it at the flow's time. */
const HostName = maybe(text(1, 1024))

/** A flow as an agent or an upload gives it. Its addresses and times are checked as they are read. */
export const FlowReport = Schema.Struct({
  /** The source's port serves only the collector's filters, and is not kept. */
  src: Schema.Struct({ ip: Schema.String, name: HostName, port: maybe(AnyPort) }),
  dst: Schema.Struct({ ip: Schema.String, name: HostName, fqdn: maybe(ShortText) }),
  service: Schema.Struct({
    proto: integer(0, 255),
    port: maybe(AnyPort),
    processName: maybe(text(0, 1024)),
    userName: maybe(ShortText),
    windowsServiceName: maybe(ShortText)
  }),
  numConnections: maybe(Count),
  policyDecision: maybe(Verdict),
  boundaryDecision: maybe(ReportedBoundary),
  flowDirection: maybe(Schema.Literal("inbound", "outbound")),
  state: maybe(Schema.Literal(...FlowState.literals, "timed out")),
  /** Whether the destination ever replied. It is left out where the reporter cannot tell. */
  answered: maybe(Schema.Boolean),
  transmission: maybe(Transmission),
  timestampRange: maybe(Schema.Struct({ firstDetected: maybe(Schema.String), lastDetected: maybe(Schema.String) })),
  dstBi: maybe(Count),
  dstBo: maybe(Count),
  icmpType: maybe(IcmpType),
  icmpCode: maybe(IcmpType)
})
export interface FlowReport extends Schema.Schema.Type<typeof FlowReport> {}

/** Names one batch of one agent. A retry has the same id, and every other batch another. */
export const BatchId = text(1, 128)

/** What became of a batch of flows. */
export interface Receipt {
  /** Flows that a visibility level or a collector's filter left out. */
  readonly filtered: number
  /** The flows that were bad, by their place in the batch. The others are kept all the same. */
  readonly refused: ReadonlyArray<{ readonly index: number; readonly error: InvalidInput }>
  /** The batch had been recorded before, so it was not counted again. */
  readonly isRepeat: boolean
}
