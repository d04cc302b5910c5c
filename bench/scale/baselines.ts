import { readFileSync } from "node:fs"
import { createServer } from "node:http"
import { HttpApi, HttpApiBuilder, HttpApiEndpoint, HttpApiGroup, HttpServer } from "@effect/platform"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import { Console, Effect, Layer } from "effect"
import fastify from "fastify"

/** An `HttpApi` whose one route does nothing and answers 204. */
const emptyRoute = (): Promise<never> => {
  const api = HttpApi.make("empty").add(HttpApiGroup.make("empty").add(HttpApiEndpoint.get("nothing", "/")))
  const handlers = HttpApiBuilder.group(api, "empty", (group) => group.handle("nothing", () => Effect.void))
  const greet = HttpServer.addressFormattedWith((address) => Console.log(`listening on ${address}`))
  return Layer.effectDiscard(greet).pipe(
    Layer.provide(HttpApiBuilder.serve()),
    Layer.provide(Layer.provide(HttpApiBuilder.api(api), handlers)),
    Layer.provide(NodeHttpServer.layer(createServer, { host: "127.0.0.1", port: 0 })),
    Layer.launch,
    Effect.runPromise
  )
}

/** Fastify with no schema, hook or log, which answers with `JSON.stringify` of objects that it already holds. */
const stringifying = async (jsonFile: string): Promise<void> => {
  const objects: unknown = JSON.parse(readFileSync(jsonFile, "utf8"))
  const app = fastify().get("/", (_, reply) => reply.type("application/json").send(JSON.stringify(objects)))
  console.log(`listening on ${await app.listen({ host: "127.0.0.1", port: 0 })}`)
}

const [name, jsonFile = ""] = process.argv.slice(2)
await (name === "empty" ? emptyRoute() : stringifying(jsonFile))
