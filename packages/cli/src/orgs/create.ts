import { Orgs } from "@firebreak/core"
import { Console, Effect } from "effect"
import { type Command, defineCommand } from "../command/Command.js"
import { optional, text } from "../command/Flag.js"
import { asHost } from "../database/asHost.js"
import { databaseFlags, describe, locate } from "../database/Location.js"
import { blame, generateUsername, showCredentials } from "./owner.js"

export const createOrgCommand: Command = defineCommand({
  details: "The owner's password and key are generated and shown once. Running servers see the org at once.",
  flags: { ...databaseFlags, owner: optional(text("EMAIL"), "The owner's username (default: a generated one)") },
  run: (flags, { operand: name }) =>
    Effect.gen(function* () {
      const { org, owner } = yield* (yield* Orgs).create({
        name,
        owner: { username: flags.owner ?? generateUsername() }
      })
      yield* Console.log(`Created org ${org.id} on ${describe(locate(flags))}.`)
      if (owner !== null) yield* Console.log(`Keep these, as they are shown only once:\n\n${showCredentials(owner)}`)
    }).pipe(
      // A signal between the commit and the printing would lose the credentials.
      Effect.uninterruptible,
      Effect.catchTag("InvalidInput", blame({ name: "The org's name", username: "--owner" })),
      asHost(flags, { create: true })
    )
})
