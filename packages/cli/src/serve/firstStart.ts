import { type EngineError, type EngineServices, firstOrg, onBehalfOf, Orgs, systemCaller } from "@firebreak/core"
import { Console, Effect } from "effect"
import type { Environment, Outcome } from "../command/Command.js"
import type { Failure } from "../command/Failure.js"
import { blame, type Credentials, generateUsername, randomHex, showCredentials } from "../orgs/owner.js"
import { ownerVariables } from "../orgs/ownerVariables.js"

/** An empty variable counts as unset. */
export const ownerFieldIn =
  (environment: Environment) =>
  (field: keyof typeof ownerVariables): string | undefined =>
    environment[ownerVariables[field]] || undefined

/** A secret that the operator chose is never printed. The name of its variable stands in its place. */
export const concealed = ({ username, password, apiKey }: Credentials, environment: Environment): Credentials => {
  const show = (variable: string, value: string): string => (environment[variable] ? `$${variable}` : value)
  return {
    username,
    password: show(ownerVariables.password, password),
    apiKey: { ...apiKey, secret: show(ownerVariables.secret, apiKey.secret) }
  }
}

/** Makes org 1 if the database has no org, and shows its owner's credentials. Gives them as shown, or null. */
export const bootstrap = (environment: Environment): Effect.Effect<Credentials | null, Failure | EngineError, Orgs> =>
  Effect.gen(function* () {
    const given = ownerFieldIn(environment)
    const owner = {
      username: given("username") ?? generateUsername(),
      password: given("password"),
      apiKey: { authUsername: given("authUsername") ?? `api_${randomHex(8)}`, secret: given("secret") ?? randomHex(32) }
    }
    const created = yield* (yield* Orgs).bootstrap({ name: "Firebreak", owner })
    if (!created?.owner) return null
    const shown = concealed(created.owner, environment)
    yield* Console.log(
      `Created org 1 and its owner. Keep these, as they are shown only once:\n\n${showCredentials(shown)}\n`
    )
    return shown
  }).pipe(
    // A signal between the commit and the printing would lose the credentials.
    Effect.uninterruptible,
    Effect.catchTag("InvalidInput", blame(ownerVariables)),
    onBehalfOf(systemCaller)
  )

export const addDemo: Outcome<EngineServices> = Effect.gen(function* () {
  const { buildDemo } = yield* Effect.promise(() => import("@firebreak/testing"))
  yield* buildDemo(firstOrg)
  yield* Console.log("Added the demo company to org 1.\n")
}).pipe(onBehalfOf(systemCaller))
