import { Effect, Either } from "effect"
import { type Read, Store, type Write } from "../catalog/Store.js"
import type { Refusal } from "../errors.js"
import { changeOf } from "../events/model.js"
import { firstOrg } from "../orgs/model.js"
import { keepingAnOwner } from "../permissions/grants.js"
import { parse } from "../schema/parse.js"
import { AuthenticationSettingsInput, authenticationSettingsKind as kind, methodIn, settingsId } from "./model.js"

const parseInput = parse(AuthenticationSettingsInput)

/** How people without a local account log in. It holds for the whole server, so the first org's owners govern it. */
export class AuthenticationSettings extends Effect.Service<AuthenticationSettings>()(
  "firebreak/AuthenticationSettings",
  {
    dependencies: [Store.Default],
    effect: Effect.map(Store, (store) => ({
      get: (): Read<AuthenticationSettingsInput> =>
        Effect.map(store.read(firstOrg, ["authentication", "read"]), ({ view }) => ({
          authenticationType: methodIn(view)
        })),

      /** A method may be turned on before it is configured. Going back to Local needs an owner who has a password here. */
      update: (input: AuthenticationSettingsInput): Write<void, Refusal> =>
        store.write(firstOrg, { permission: ["authentication", "write"], event: `${kind.name}.update` }, (tx) =>
          Either.flatMap(parseInput(input), (fields) => {
            const before = { ...tx.created(settingsId), authenticationType: methodIn(tx.view) }
            const after = { ...before, ...fields }
            tx.audit(changeOf(kind.name, [before, after]))
            return keepingAnOwner(tx, () => Either.right(tx.put(kind, after)))
          })
        )
    }))
  }
) {}
