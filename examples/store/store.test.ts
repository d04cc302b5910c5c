// Holds a store to the rules. This one has a `FlowStore` of its own, and takes the other ports from the memory store.
import { memoryStorage } from "@firebreak/core"
import { FlowStore } from "@firebreak/core/ports"
import { describeStorage } from "@firebreak/testing/conformance"
import { Context, Effect, Layer } from "effect"
import { plainFlowStore } from "./flows.js"

const emptyStore = Effect.map(Layer.build(memoryStorage), (ports) =>
  Layer.succeedContext(Context.add(ports, FlowStore, plainFlowStore()))
)

describeStorage("A store with one row for each bucket of flows", emptyStore)
