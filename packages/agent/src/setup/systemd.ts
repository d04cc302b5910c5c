import { Effect } from "effect"
import { execFile } from "node:child_process"
import { existsSync } from "node:fs"
import { Failure } from "../Failure.js"

export const systemctl = (...args: ReadonlyArray<string>): Effect.Effect<void, Failure> =>
  Effect.async((resume) => {
    execFile("systemctl", args, (error, _, stderr) => {
      const reason = stderr.trim() || error?.message
      resume(
        error ? Effect.fail(new Failure({ message: `systemctl ${args.join(" ")} failed: ${reason}` })) : Effect.void
      )
    })
  })

/** systemd makes this folder when it boots a machine. */
export const requireSystemd: Effect.Effect<void, Failure> = Effect.suspend(() =>
  existsSync("/run/systemd/system")
    ? Effect.void
    : new Failure({ message: "This host does not run systemd. Use pair, and have its service manager start run" })
)
