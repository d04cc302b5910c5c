import { SecretKey, Secrets } from "@firebreak/core"
import { Console, Effect } from "effect"
import { type Command, defineCommand } from "../command/Command.js"
import { asHost } from "../database/asHost.js"
import { databaseFlags } from "../database/Location.js"
import { openKeyFile, secretKeyFlags } from "./keyFile.js"

export const replaceSecretKeyCommand: Command = defineCommand({
  details: [
    "This deletes what the old key encrypted: LDAP bind passwords, RADIUS secrets, the SAML signing key and keytabs.",
    "Set them again, and restart every server with the new key."
  ].join("\n"),
  flags: { ...databaseFlags, ...secretKeyFlags },
  run: (flags) =>
    Effect.gen(function* () {
      const { path, key } = yield* openKeyFile(flags)
      const deleted = yield* Effect.provideService((yield* Secrets).replaceKey(), SecretKey, key)
      yield* Console.log(`The database's secret key is the one in ${path}. Credentials to set again: ${deleted}.`)
    }).pipe(asHost(flags))
})
