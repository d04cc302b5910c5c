import { Effect, Either } from "effect"
import type { Refusal } from "../../base/errors.js"
import { firstOrg } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { type Conditions } from "../../store/resources/revise.js"
import { settingsRecord } from "../../store/resources/settings.js"
import { keepingAnOwner } from "../permissions/last-owner.js"
import { AuthenticationSettingsInput, authenticationSettingsKind as kind, methodIn, settingsId } from "./model.js"

const parseInput = parse(AuthenticationSettingsInput)
const record = settingsRecord(kind, settingsId, (view) => ({ authenticationType: methodIn(view) }))

/** How people without a local account log in. It holds for the whole server, so the first org's owners govern it. */
export class AuthenticationSettings extends Effect.Service<AuthenticationSettings>()(
  "firebreak/AuthenticationSettings",
  {
    effect: Effect.map(Store, (store) => ({
      /** Gives the method by which people without a local account log in. */
      get: (): Read<AuthenticationSettingsInput> =>
        Effect.map(store.read(firstOrg, ["authentication", "read"]), ({ view }) => ({
          authenticationType: methodIn(view)
        })),

      /** What an update's `ifRevision` is held against. */
      revision: (): Read<number> =>
        Effect.map(store.read(firstOrg, ["authentication", "read"]), ({ view }) => record.revision(view)),

      /**
       * Chooses the method by which people log in. A method may be turned on before it is configured. Going back to
       * Local needs an owner who has a password here.
       */
      update: (input: AuthenticationSettingsInput, conditions?: Conditions): Write<void, Refusal> =>
        store.write(
          firstOrg,
          { permission: ["authentication", "write"], event: "authentication_settings.update" },
          (tx) =>
            Either.flatMap(parseInput(input), (fields) =>
              keepingAnOwner(tx, () => record.change(tx, fields, conditions))
            )
        )
    }))
  }
) {}
