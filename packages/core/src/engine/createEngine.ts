/// <reference lib="esnext.disposable" preserve="true" />
import { Effect, Exit, Layer, ManagedRuntime, Predicate, Runtime } from "effect"
import { InvalidInput, type StorageError } from "../base/errors.js"
import { checkOptions } from "../base/schema/options.js"
import { memoryStorage } from "../base/storage/memory.js"
import type { Storage } from "../base/storage/Storage.js"
import { AgentProtocol } from "../inventory/agents/AgentProtocol.js"
import { type Caller, onBehalfOf, systemCaller } from "../store/access/Caller.js"
import { backgroundLayer } from "./background.js"
import { type Operations, operationsOf } from "./operations.js"
import { type OrgInput, Orgs } from "./orgs/Orgs.js"
import { rejectionOf } from "./rejections.js"
import { engineLayer, type EngineServices } from "./services.js"

export interface Engine extends Operations, AsyncDisposable {
  /** The same operations with another caller's permissions, and under its name in the audit trail. */
  readonly as: (caller: Caller) => Operations
  /** The services behind the operations, for running Effect code or serving HTTP on this engine. */
  readonly runtime: Runtime.Runtime<EngineServices>
  /** Ends the calls that wait, stops background work and closes the storage. `await using` calls it too. */
  readonly close: () => Promise<void>
}

export interface EngineOptions {
  /** The default keeps everything in memory. */
  readonly storage?: Layer.Layer<Storage, StorageError>
  /** Adapters and settings in the place of the defaults, such as `ServerIdentity` or a directory client. */
  readonly provide?: Layer.Layer<never>
  /** The org to create when the storage has none. */
  readonly firstOrg?: OrgInput
}

/** An engine for hosts that do not use Effect. Its operations act as the system, which may do anything. */
export const createEngine = async (options: EngineOptions = {}): Promise<Engine> => {
  const callSite = new Error()
  checkOptions(options, { storage: true, provide: true, firstOrg: true })
  const { storage = memoryStorage, provide = Layer.empty, firstOrg = { name: "Firebreak" } } = options
  if (!Predicate.hasProperty(storage, Layer.LayerTypeId)) {
    throw new InvalidInput({ path: ["storage"], reason: "must be a layer, such as sqliteStorage({ filename })" })
  }
  const bootstrap = Effect.flatMap(Orgs, (orgs) => orgs.bootstrap(firstOrg)).pipe(onBehalfOf(systemCaller))
  const managed = ManagedRuntime.make(
    backgroundLayer.pipe(Layer.provideMerge(engineLayer), Layer.provide(storage), Layer.provideMerge(provide))
  )
  const started = await managed.runPromiseExit(Effect.zipRight(bootstrap, Effect.runtime<EngineServices>()))
  if (Exit.isFailure(started)) {
    await managed.dispose()
    throw rejectionOf(started.cause, callSite)
  }
  const runtime = started.value

  let closing: Promise<void> | undefined
  const stopWaiting = Effect.flatMap(AgentProtocol, (agents) => agents.stopWaiting)
  const close = (): Promise<void> =>
    (closing ??= Runtime.runPromise(runtime, stopWaiting).then(() => managed.dispose()))
  const as = (caller: Caller): Operations => operationsOf(runtime, () => closing !== undefined, caller)

  return { ...as(systemCaller), as, runtime, close, [Symbol.asyncDispose]: close }
}
