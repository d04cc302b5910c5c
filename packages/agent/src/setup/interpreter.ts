import { Effect } from "effect"
import { existsSync, realpathSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { Failure } from "../Failure.js"

/** The PATH that systemd gives a unit. */
const unitPath = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin"]

const withParents = (path: string): Array<string> => (path === "/" ? [path] : [path, ...withParents(dirname(path))])

/**
 * The first line of the installed agent, which makes its units run the Node that runs now. Where they would find that one
 * anyway it names no path, so the host's packages can move it.
 */
export const shebang: Effect.Effect<string, Failure> = Effect.suspend(() => {
  const node = process.execPath
  const found = unitPath.map((folder) => join(folder, "node")).find(existsSync)
  if (found !== undefined && realpathSync(found) === node) return Effect.succeed("#!/usr/bin/env node")
  const remedy = "Install Node for the whole system, and run this with that one"
  const foreign = withParents(node).find((path) => statSync(path).uid !== 0)
  if (foreign !== undefined) {
    return new Failure({ message: `The agent would run ${node} as root, but another user owns ${foreign}. ${remedy}` })
  }
  return /\s/.test(node)
    ? new Failure({ message: `No script can name ${node}, since its path has a space. ${remedy}` })
    : Effect.succeed(`#!${node}`)
})
