import { OrgId, Orgs } from "@firebreak/core"
import { Console, Effect } from "effect"
import { type Command, defineCommand } from "../command/Command.js"
import { optional, text, wholeNumber, withDefault } from "../command/Flag.js"
import { asHost } from "../database/asHost.js"
import { databaseFlags, describe, locate } from "../database/Location.js"
import { blame, showCredentials } from "../orgs/owner.js"

export const resetOwnerCommand: Command = defineCommand({
  details: [
    "The user is unlocked, freed of their access restriction, made local and made an owner, and is created if need be.",
    "Their sessions end, and their other keys stay. The password and the key are generated and shown once. Running",
    "servers see the change at once."
  ].join("\n"),
  flags: {
    ...databaseFlags,
    org: withDefault(wholeNumber("ID", 1), 1, "The org"),
    owner: optional(text("EMAIL"), "The user (default: the org's oldest local owner)")
  },
  run: (flags) =>
    Effect.gen(function* () {
      const credentials = yield* (yield* Orgs).resetOwner(OrgId.make(flags.org), { username: flags.owner ?? undefined })
      yield* Console.log(`Reset an owner of org ${flags.org} on ${describe(locate(flags))}.`)
      yield* Console.log(`Keep these, as they are shown only once:\n\n${showCredentials(credentials)}`)
    }).pipe(
      // A signal between the commit and the printing would lose the credentials.
      Effect.uninterruptible,
      Effect.catchTag("InvalidInput", blame({ username: "--owner" })),
      asHost(flags)
    )
})
