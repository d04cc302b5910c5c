import type { EngineServices } from "@firebreak/core"
import { Effect } from "effect"
import type { Handled } from "./Group.js"

/** Gives handlers a short way to make one call to a service. */
export const using =
  <Service>(tag: Effect.Effect<Service, never, EngineServices>) =>
  <A>(call: (service: Service) => Handled<A>): Handled<A> =>
    Effect.flatMap(tag, call)
