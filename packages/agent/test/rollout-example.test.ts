import { shellWord } from "@firebreak/core/internal"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect, it, onTestFinished } from "vitest"
import { cleanEnvironment, command as firebreak } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { describeWith } from "../../../test-support/requirement.js"
import { command as agent } from "./support/lab.js"
import { namespaces } from "./support/network.js"

const script = fileURLToPath(new URL("../../../examples/rollout/run.sh", import.meta.url))

describeWith(namespaces, "the example of a rollout", () => {
  it("goes from two files to hosts that pass their real traffic and block the rest", async () => {
    const folder = scratchFolder()
    for (const [name, args] of Object.entries({ firebreak, "firebreak-agent": agent })) {
      const words = [process.execPath, ...args].map(shellWord).join(" ")
      writeFileSync(join(folder, name), `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 })
    }
    const env = { ...cleanEnvironment, PATH: `${folder}:${process.env.PATH}` }
    const child = spawn(script, { env, detached: true })
    onTestFinished(() => void (child.exitCode ?? process.kill(-child.pid, "SIGKILL")))
    let output = ""
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data))

    const [code] = await once(child, "close")
    expect(code, output).toBe(0)
    expect(output).toMatch(/Refused 3 hosts:\n.*It would block management access[^]*Confirmed 3 hosts/)
    expect(output.match(/: blocked$/gm)).toHaveLength(4)
    expect(output).toContain("3 of 6 hosts enforced")
  })
})
