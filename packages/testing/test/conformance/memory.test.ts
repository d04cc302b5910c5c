import { memoryStorage } from "@firebreak/core"
import { describeStorage } from "@firebreak/testing/conformance"
import { Effect, Layer } from "effect"

describeStorage("memory", Effect.map(Layer.build(memoryStorage), Layer.succeedContext))
