// Puts the agent's one file and its units on a host, and takes them off again. Under a root folder, as for an image, the
// same files are written and nothing is started or stopped.
import { Effect } from "effect"
import { existsSync, lstatSync, realpathSync } from "node:fs"
import { mkdir, readFile, rm, stat } from "node:fs/promises"
import { dirname, join } from "node:path"
import { built } from "../built.js"
import { checkNft } from "../check-nft.js"
import type { Call } from "../client.js"
import { removeRules } from "../commands.js"
import { attempt, Failure } from "../Failure.js"
import { replaceFile } from "../files.js"
import { joinOwnGroup } from "../own-group.js"
import { pair, type PairOptions } from "../pair.js"
import { defaultFolder, enforcedBy, hasState, loadState } from "../state.js"
import { shebang } from "./interpreter.js"
import { requireSystemd, systemctl } from "./systemd.js"

type Output = Effect.Effect<string, Failure>

const program = "/usr/local/bin/firebreak-agent"
const unitFolder = "/etc/systemd/system"
const mainUnit = "firebreak-agent.service"
const units = [mainUnit, "firebreak-agent-boot.service"]

/** Such a link is npm's, which also replaces and removes what it leads to. */
const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false

const place = (path: string, content: string, mode: number): Effect.Effect<void, Failure> =>
  attempt(`make ${dirname(path)}`, () => mkdir(dirname(path), { recursive: true, mode: 0o755 })).pipe(
    Effect.zipRight(replaceFile(path, content, mode))
  )

const writeFiles = (root: string, firstLine: string): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    if (built === null)
      return yield* new Failure({ message: "Only the built agent, which is one file, installs itself" })
    const [own, target] = [realpathSync(process.argv[1] ?? ""), join(root, program)]
    if (!isLink(target) || !existsSync(target) || realpathSync(target) !== own) {
      const text = yield* attempt(`read ${own}`, () => readFile(own, "utf8"))
      yield* place(target, firstLine + text.slice(text.indexOf("\n")), 0o755)
    }
    for (const [name, text] of Object.entries(built.units)) yield* place(join(root, unitFolder, name), text, 0o644)
  })

const unitsUnder = (root: string): Array<string> => units.filter((name) => existsSync(join(root, unitFolder, name)))

const removeFiles = (root: string): Effect.Effect<void, Failure> => {
  const paths = [...units.map((name) => join(root, unitFolder, name)), join(root, program)]
  return Effect.forEach(
    paths.filter((path) => !isLink(path)),
    (path) => attempt(`remove ${path}`, () => rm(path, { force: true })),
    { discard: true }
  )
}

const requireFolder = (root: string): Effect.Effect<void, Failure> =>
  attempt(`use ${root} as the root`, () => stat(`${root}/`))

/** Installs or upgrades the agent, pairs the host if it is told how, and starts the agent. */
export const install = (pairing: PairOptions | null): Call<string> =>
  Effect.gen(function* () {
    yield* requireSystemd
    yield* checkNft
    yield* writeFiles("/", yield* shebang)
    yield* systemctl("enable", mainUnit)
    const installed = `Installed ${program} ${built?.version} and its units.`
    const restart = systemctl("restart", mainUnit)
    const running = "The agent runs now, and at each boot. See firebreak-agent status"
    if (pairing === null) {
      const isPaired = hasState(defaultFolder) && (yield* loadState(defaultFolder)).status === "paired"
      if (!isPaired) return `${installed} To pair the host and start the agent, add the flags of pair.`
      return yield* Effect.as(restart, `${installed} ${running}`)
    }
    // A running agent holds the state. It must run again even if the pairing fails.
    if (pairing.force || pairing.newWorkload) yield* systemctl("stop", mainUnit)
    joinOwnGroup()
    const paired = yield* Effect.onError(pair(defaultFolder, pairing), () =>
      hasState(defaultFolder) ? Effect.ignore(systemctl("start", mainUnit)) : Effect.void
    )
    return yield* Effect.as(restart, `${installed}\n${paired}\n${running}`)
  })

export const installUnder = (root: string): Output =>
  Effect.gen(function* () {
    yield* requireFolder(root)
    yield* writeFiles(root, "#!/usr/bin/env node")
    yield* systemctl(`--root=${root}`, "enable", mainUnit)
    return `Installed ${program} ${built?.version} and its units under ${root}. They start once the host is paired.`
  })

/** Without its agent a host blocks nothing, while the server would go on showing it as protected for a time. */
const checkMayLeave = (force: boolean): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const state = yield* force ? Effect.orElseSucceed(loadState(defaultFolder), () => null) : loadState(defaultFolder)
    if (state !== null && enforcedBy(state)?.policy?.quarantined) {
      return yield* new Failure({ message: "This host is quarantined. It must be released on the server first" })
    }
    if (state?.status === "paired" && !force) {
      const remedy = "Unpair it on the server first, or add --force to end its protection without telling the server"
      return yield* new Failure({ message: `This host is paired. ${remedy}` })
    }
  })

/** Stops the agent, and removes its rules, its state, its units and its file. */
export const uninstall = (force: boolean): Output =>
  Effect.gen(function* () {
    yield* requireSystemd
    if (hasState(defaultFolder)) yield* checkMayLeave(force)
    const present = unitsUnder("/")
    if (present.length > 0) yield* systemctl("disable", "--now", ...present)
    // The state says which custom rules are the agent's, so it goes only after they have.
    if (hasState(defaultFolder)) yield* removeRules(defaultFolder)
    yield* attempt(`remove ${defaultFolder}`, () => rm(defaultFolder, { recursive: true, force: true }))
    yield* removeFiles("/")
    yield* systemctl("daemon-reload")
    return "Removed the agent, with its units, its state and its rules."
  })

export const uninstallUnder = (root: string): Output =>
  Effect.gen(function* () {
    yield* requireFolder(root)
    const present = unitsUnder(root)
    if (present.length > 0) yield* systemctl(`--root=${root}`, "disable", ...present)
    yield* removeFiles(root)
    return `Removed the agent and its units from ${root}.`
  })
