import { truncateSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { expectRefusal } from "./support/refusal.js"

describe("the commands for workload sheets", () => {
  it("preview, refuse, import and export on a real server", async () => {
    const cwd = scratchFolder()
    const server = await Server.start(["--demo"], { cwd })
    const ask = (...args) => firebreak([...args, "--url", server.url], { cwd })
    writeFileSync(join(cwd, "a.csv"), "Asset;Stage;Owner\nshop-db-prod-1;Staging 2;Ann\n")
    writeFileSync(join(cwd, "b.csv"), "host,ip\nnas,10.9.0.1/24\nnas-2,10.9.0.\u001b[2Jx\n")
    const run = (...args) =>
      ask("import", "workloads", "a.csv", "b.csv", "--map", "Asset=hostname", "--map", "Stage=env", ...args)

    const dry = await run("--dry-run", "--skip-problems")
    expect(dry.stdout).toMatch(/Stage +-> label env\n +Not read: Owner/)
    expect(dry.stdout).toMatch(/a.csv, row 2 +update +shop-db-prod-1 +env: prod -> "Staging 2"/)
    expect(dry.stdout).toMatch(/Newly blocked: \d+ flows[^]*Would create 1 workload and 1 label, update 1/)
    expect(dry).toMatchObject({ code: 1, stderr: expect.stringMatching(/This import would block \d+ flows/) })

    const refused = await run()
    expect(refused.stdout).toMatch(/b.csv, row 3 +"10.9.0.\uFFFD\[2Jx" is not an IP address/)
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/Nothing was changed.*--skip-problems/) })

    const guarded = await run("--skip-problems")
    expect(guarded.stdout).toMatch(/Newly blocked: \d+ flows/)
    expect(guarded).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Nothing was changed.*would block.*--force/)
    })

    const applied = await run("--skip-problems", "--force", "--json")
    expect([applied.code, JSON.parse(applied.stdout).changes.map(({ is_applied }) => is_applied)]).toEqual([
      0,
      [true, true]
    ])

    expect((await ask("export", "workloads")).stdout).toMatch(/^hostname,name,interfaces,[^]*\nnas,,eth0:10.9.0.1\/24,/)
    await ask("export", "workloads", "all.xlsx")
    expect(await ask("import", "workloads", "all.xlsx")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Created 0 workloads and 0 labels, updated 0 and left \d+ unchanged/)
    })
  })

  it.each([
    [["import", "workloads"], /takes FILE\.\.\./],
    [["import", "workloads", "none.csv"], /Cannot read none.csv: no such file/],
    [["import", "workloads", "huge.csv"], /over 23 MiB/],
    [["import", "workloads", "huge.csv", "--map", "Asset"], /--map must be a heading and what to read it as/],
    [["export", "workloads", "a.xls"], /must end in .csv or .xlsx/],
    [["export", "workloads", "a.csv", "b.csv"], /takes \[FILE\]/]
  ])("refuse %j", async (args, reason) => {
    const cwd = scratchFolder()
    writeFileSync(join(cwd, "huge.csv"), "")
    truncateSync(join(cwd, "huge.csv"), 2 ** 30)
    expectRefusal(await firebreak(args, { cwd }), reason)
  })
})
