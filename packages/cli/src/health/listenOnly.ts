import { Console, Effect } from "effect"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { databaseFlags } from "../database/Location.js"
import { operate } from "./operate.js"

export const listenOnlyCommand: Command = defineCommand({
  details: [
    "It holds at once for every server on the database, and lasts across restarts. Reads and logins go on, and agents",
    "still send heartbeats and get their policy."
  ].join("\n"),
  flags: databaseFlags,
  run: (flags, { operand }) =>
    operand !== "on" && operand !== "off"
      ? new Failure({ message: "The command takes on or off. See: firebreak listen-only --help" })
      : operate(flags, (health) =>
          Effect.flatMap(health.setListenOnly(operand === "on"), (since) =>
            Console.log(since === null ? "Listen-only mode is off." : `Listen-only mode is on, since ${since}.`)
          )
        )
})
