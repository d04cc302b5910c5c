import { Console, Effect } from "effect"

/** Tells a terminal that the command has not hung, if it is still running in a few seconds. */
export const announceWait = Console.error("The server is still working...").pipe(
  Effect.delay("5 seconds"),
  Effect.when(() => process.stderr.isTTY === true),
  Effect.forkScoped
)
