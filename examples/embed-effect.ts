// Firebreak as Effect services: find what a pending change would break, before it is provisioned.
import { Decisions, engineLayer, memoryStorage, onBehalfOf, Orgs, systemCaller, Workloads } from "@firebreak/core"
import { buildDemo } from "@firebreak/testing"
import { Console, Effect, Layer } from "effect"

const program = Effect.gen(function* () {
  const [orgs, workloads, decisions] = yield* Effect.all([Orgs, Workloads, Decisions])
  const { org } = yield* orgs.create({ name: "Example" })
  yield* buildDemo(org.id)

  // A decider is a plain function, for when there are many connections to decide.
  const today = yield* decisions.decider(org.id)
  const afterwards = yield* decisions.decider(org.id, { version: "draft" })

  const paymentsApi = { address: "10.1.2.11" }
  for (const { id, name } of (yield* workloads.list(org.id)).items) {
    const connection = [{ workload: id }, paymentsApi, { proto: 6, port: 8443 }] as const
    if (today(...connection).decision === "allowed" && afterwards(...connection).decision === "blocked") {
      yield* Console.log(`${name} would lose the payments API`)
    }
  }
})

// Every operation has a caller, whose permissions it checks and whose name goes into the audit trail.
await program.pipe(
  onBehalfOf(systemCaller),
  Effect.provide(Layer.provide(engineLayer, memoryStorage)),
  Effect.runPromise
)
