// Hears of changes to the agent's table as they happen, from `nft monitor`. That prints a line for each thing that a
// transaction changed, and then one that ends the transaction.
import { Effect } from "effect"
import { spawn } from "node:child_process"
import { createInterface } from "node:readline"
import type { Failure } from "./Failure.js"
import { nameSetPrefix } from "./name-sets.js"
import { transact } from "./nft.js"
import { table } from "./table.js"

const signatureTable = `${table}_edit`

/** Runs a transaction that is marked as the agent's own. The mark leaves nothing behind that could be saved and replayed. */
export const commit = (commands: string): Effect.Effect<void, Failure> =>
  transact(`add table ${signatureTable}\ndelete table ${signatureTable}\n${commands}`)

const changePattern = new RegExp(`^\\w+ (\\w+) ${table}(?: (\\S+)|$)`)

/** nft keeps every element that it has printed, so it is started again before that takes much memory. */
const mostLines = 1_000_000

// The monitor ends when its input closes, which happens even if the agent is killed.
const script = "exec 3<&0; (read -r _ <&3; kill 0) >/dev/null & exec nft monitor"

export interface Listener {
  /** From here on, no change is missed. */
  readonly onListening: () => void
  readonly onForeignChange: (change: { readonly touchesSets: boolean }) => void
  /** A transaction of which nft printed nothing, as when it took out a range that runs to the last address. */
  readonly onUnknownChange: () => void
}

/** Ends when changes may have been missed. */
export const watchTable = ({ onListening, onForeignChange, onUnknownChange }: Listener): Effect.Effect<void> =>
  Effect.async((resume) => {
    const child = spawn("/bin/sh", ["-c", script], { detached: true, stdio: ["pipe", "pipe", "ignore"] })
    let [lines, isOwn, isSilent] = [0, false, true]
    const touched = new Set<string>()
    const reader = createInterface({ input: child.stdout })
    const stop = (): void => {
      reader.removeAllListeners().close()
      child.stdin.destroy()
      child.stdout.destroy()
    }
    const end = (): void => resume(Effect.sync(stop))
    child.on("error", end)
    reader.on("close", end).on("line", (line) => {
      if (lines++ === 0) onListening()
      if (line.startsWith("# ERROR")) return end()
      if (line.startsWith("# new generation")) {
        if (!isOwn && touched.size > 0)
          onForeignChange({ touchesSets: ["table", "set", "element"].some((kind) => touched.has(kind)) })
        if (isSilent) onUnknownChange()
        isOwn = false
        isSilent = true
        touched.clear()
        return lines > mostLines ? end() : undefined
      }
      isSilent = false
      isOwn ||= line === `delete table ${signatureTable}`
      const [, kind, name = ""] = changePattern.exec(line) ?? []
      // The kernel fills the agent's other sets silently, and a rule's own list of ports is a set with such a name.
      const isIgnored = (kind === "element" && name.startsWith(nameSetPrefix)) || name.startsWith("__")
      if (kind !== undefined && !isIgnored) touched.add(kind)
    })
    return Effect.sync(stop)
  })
