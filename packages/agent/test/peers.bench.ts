// Times the agent's whole handling of a policy with 100,000 peers, and of a change of one: from the server's answer until
// the kernel has it and the state is saved. The agent's code runs in a namespace, in a process of its own.
import { writeFileSync } from "node:fs"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { scratchFolder } from "../../../test-support/folder.js"
import { Namespace, namespaces } from "./support/network.js"

it("times a change of one peer", async () => {
  expect(namespaces.isMet, namespaces.advice).toBe(true)
  const script = fileURLToPath(new URL("support/time-peers.ts", import.meta.url))
  const child = new Namespace().spawn(
    [process.execPath, "--conditions", "firebreak-source", "--import", "tsx", script, scratchFolder()],
    {
      stdio: ["ignore", "pipe", "inherit"]
    }
  )
  const { full, add, remove, check, repair, reload } = JSON.parse(await text(child.stdout))
  const figures = [
    { name: "A full load of 100,000 addresses", value: full, unit: "ms" },
    { name: "One more", value: add, unit: "ms" },
    { name: "One fewer", value: remove, unit: "ms" },
    {
      name: "… the slower of the two against the full load",
      value: (100 * Math.max(add, remove)) / full,
      unit: "%",
      atMost: 2
    },
    { name: "A regular check of the table, with its flows", value: check, unit: "ms" },
    { name: "From `flush table` until the rules are back", value: repair, unit: "ms", atMost: 1000 },
    { name: "From `flush ruleset`, which takes the addresses too", value: reload, unit: "ms" }
  ]
  writeFileSync(process.env.FIREBREAK_FIGURES, JSON.stringify(figures))
})
