import { Console, Effect } from "effect"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { withDefinitions } from "../command/Listed.js"
import { commands } from "../commands.js"
import { bashScript } from "./bash.js"
import { fishScript } from "./fish.js"
import { completionsOf } from "./model.js"
import { zshScript } from "./zsh.js"

export const scripts = new Map(Object.entries({ bash: bashScript, zsh: zshScript, fish: fishScript }))

export const completionCommand: Command = defineCommand({
  details: `Save it where the shell looks for completions, and again after an upgrade:
  firebreak completion bash > ~/.local/share/bash-completion/completions/firebreak
  firebreak completion zsh > /usr/local/share/zsh/site-functions/_firebreak
  firebreak completion fish > ~/.config/fish/completions/firebreak.fish`,
  flags: {},
  run: (_, { operand }) =>
    Effect.gen(function* () {
      const script = scripts.get(operand)
      if (script === undefined) return yield* new Failure({ message: "The shell must be bash, zsh or fish" })
      yield* Console.log(script(completionsOf(yield* Effect.promise(() => withDefinitions(commands)))))
    })
})
