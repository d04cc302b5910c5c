import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import { consoleFiles } from "@firebreak/console"
import { AgentProtocol, backgroundLayer } from "@firebreak/core"
import { httpApp } from "@firebreak/http"
import { Console, Context, Effect, FiberRef, Layer, Struct } from "effect"
import { checkWithoutOwnCertificate } from "../certificates/operator.js"
import { type Command, defineCommand } from "../command/Command.js"
import { tracing } from "../health/tracing.js"
import { ownerVariables } from "../orgs/ownerVariables.js"
import { asRegion, checkRegionFlags } from "../supercluster/serve.js"
import { withAgentDownload } from "./agentDownload.js"
import { banner } from "./banner.js"
import { inBatches } from "./batches.js"
import { serverEngine } from "./engine.js"
import { addDemo, bootstrap } from "./firstStart.js"
import { serveFlags } from "./flags.js"
import { limitHeapGrowth } from "./heap.js"
import { listen } from "./Listener.js"
import { checkTestFlags, serveDouble } from "./testControls.js"
import { loadTls } from "./tls.js"

export const serveCommand: Command = defineCommand({
  details: [
    "The first start makes org 1, its owner and an API key from these variables. It generates what they leave unset,",
    "and shows that once.",
    "",
    ...Object.values(ownerVariables).map((variable) => `  ${variable}`)
  ].join("\n"),
  flags: serveFlags,
  runsUntilStopped: true,
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      yield* checkTestFlags(flags)
      if (flags.testControls) return yield* serveDouble(flags, environment)
      yield* limitHeapGrowth
      const tls = yield* loadTls(flags)
      const { port, present, serve } = yield* listen(flags, tls)

      // This scope closes first, so requests in flight finish while the storage is still open.
      yield* Effect.gen(function* () {
        yield* checkRegionFlags
        yield* tls === null ? checkWithoutOwnCertificate(flags.dataDir, null) : tls.keepCurrent(present)
        const credentials = yield* bootstrap(environment)
        if (flags.demo) {
          yield* credentials === null ? Console.log("The database is not empty, so --demo adds nothing.\n") : addDemo
        }
        yield* Layer.build(backgroundLayer)
        const app = yield* httpApp({
          ...Struct.pick(flags, "clientCompat", "strictSpec", "rateLimit", "trustedProxies"),
          console: flags.noConsole ? undefined : consoleFiles
        })
        // The app holds the services that it needs, and the platform copies its own context twice for each request.
        const handler = NodeHttpServer.makeHandler(yield* asRegion(withAgentDownload(inBatches(app))))
        yield* serve(yield* Effect.locally(handler, FiberRef.currentContext, Context.empty()))
        // Agents that wait for their policy would otherwise hold a stop up for its whole grace period.
        yield* Effect.addFinalizer(() => Effect.flatMap(AgentProtocol, ({ stopWaiting }) => stopWaiting))
        yield* Console.log(banner({ flags, port, tls, credentials }))
        yield* Effect.onInterrupt(Effect.never, () => Effect.logInfo("Stopping"))
      }).pipe(Effect.scoped, Effect.provide(Layer.provideMerge(serverEngine(flags, port, tls), tracing(environment))))
    })
})
