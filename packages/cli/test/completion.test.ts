import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, inject, it } from "vitest"
import { describeWith, installed } from "../../../test-support/requirement.js"
import { withDefinitions } from "../src/command/Listed.js"
import { commands } from "../src/commands.js"
import { scripts } from "../src/completion/command.js"
import { completionsOf } from "../src/completion/model.js"

const completions = completionsOf(await withDefinitions(commands))

/** What has been typed, and the word that Tab makes of its end. The folder holds `shop.csv` and `shelf`. */
const cases = [
  ["bla", "blast-radius"],
  ["policy pl", "plan"],
  ["preview wi", "withdraw"],
  ["preview --mode sel", "selective"],
  ["preview accepted --js", "--json"],
  ["serve --no-tls --data-d", "--data-dir"],
  ["serve --data-dir sh", "shelf"],
  ["map --format=mer", "--format=mermaid"],
  ["import workloads --dry-run sho", "shop.csv"],
  ["policy plan sh", "shelf"],
  ["listen-only of", "off"],
  ["completion f", "fish"],
  ["explain web-1 db-1 --js", "--json"],
  ["explain sho", "sho"],
  ["events --url sho", "sho"],
  ["--vers", "--version"]
]

/** Zsh can run another shell on a terminal. Each line is typed, completed, and then made the arguments of a function. */
const typist = String.raw`
zmodload zsh/zpty
zpty shell $1
zpty -w shell "$2; firebreak() { echo \"\${@: -1}\" >> typed; }"
for line in "$@[3,-1]"; do zpty -w shell "firebreak $line"$'\t'; done
zpty -w shell exit
while zpty -r shell; do :; done >/dev/null
cat typed`

const typedIn = (shell: string, setUp: string) => (run, lines: Array<string>) =>
  run("zsh", "-fc", typist, "typist", shell, setUp, ...lines)

const shells = {
  bash: typedIn("bash --norc -i", "source ./script"),
  zsh: typedIn("zsh -fi", "autoload compinit; compinit -uD; source ./script"),
  fish: (run, lines: Array<string>) =>
    run(
      "fish",
      "--no-config",
      "-c",
      `source script
      for line in $argv
        set offers (complete -C "firebreak $line" | string replace -r '\\t.*' '')
        test (count $offers) = 1; and echo $offers; or string split ' ' -- $line | tail -1
      end`,
      "--",
      ...lines
    )
}

for (const [shell, complete] of Object.entries(shells)) {
  const programs = shell === "bash" ? ["bash", "zsh"] : [shell]
  describeWith(installed(programs.join(" "), ...programs), `completion in ${shell}`, () => {
    it("finishes commands, flags, their choices and paths", () => {
      const cwd = mkdtempSync(join(inject("runFolder"), "completion-"))
      writeFileSync(join(cwd, "script"), scripts.get(shell)(completions))
      writeFileSync(join(cwd, "shop.csv"), "")
      mkdirSync(join(cwd, "shelf"))
      const env = { PATH: process.env.PATH, HOME: cwd, TERM: "xterm" }
      const run = (program: string, ...args: Array<string>) =>
        execFileSync(program, args, { cwd, env, encoding: "utf8", timeout: 120_000 })
      const words = complete(
        run,
        cases.map(([line]) => line)
      )
        .trim()
        .split("\n")
      expect(words.map((word) => word.replace(/[/=]$/, ""))).toEqual(cases.map(([, word]) => word))
    })
  })
}
