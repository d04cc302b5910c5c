import { execFileSync, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import "../../../scripts/build-agent.js"
import { cleanEnvironment, firebreak } from "../../../test-support/command.js"
import { eventually } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { describeWith } from "../../../test-support/requirement.js"
import { Lab } from "./support/lab.js"
import { type Host, namespaces } from "./support/network.js"

const agentFile = fileURLToPath(new URL("../bin/firebreak-agent.cjs", import.meta.url))
const units = ["firebreak-agent-boot.service", "firebreak-agent.service"]

const has = (program: string) => spawnSync(program, ["--version"]).status === 0

const filesIn = (folder: string) =>
  execFileSync("find", [folder, "!", "-type", "d", "-printf", "%P\n"], { encoding: "utf8" })
    .split("\n")
    .filter(Boolean)
    .sort()

describeWith({ isMet: has("systemd-analyze"), advice: "They need the package systemd." }, "the units", () => {
  const agent = (...args: Array<string>) => spawnSync(process.execPath, [agentFile, ...args], { encoding: "utf8" })

  it("are installed under a root folder, and removed again", () => {
    const root = scratchFolder()
    for (const _ of ["first", "again"])
      expect(agent("install", "--root", root)).toMatchObject({ status: 0, stderr: "" })
    expect(filesIn(root)).toEqual([
      ...units.map((name) => `etc/systemd/system/${name}`),
      "etc/systemd/system/multi-user.target.wants/firebreak-agent.service",
      "etc/systemd/system/sysinit.target.wants/firebreak-agent-boot.service",
      "usr/local/bin/firebreak-agent"
    ])
    const program = join(root, "usr/local/bin/firebreak-agent")
    expect(readFileSync(program).equals(readFileSync(agentFile))).toBe(true)
    expect(statSync(program).mode & 0o777).toBe(0o755)
    expect(execFileSync(program, ["--version"], { encoding: "utf8" })).toMatch(/^\d+\.\d+\.\d+\n$/)

    expect(agent("uninstall", "--root", root, "--force").stderr).toMatch(/--root does not go with --force/)
    expect(agent("install", "--root", join(root, "missing")).stderr).toMatch(/Cannot use .*missing as the root/)
    expect(agent("uninstall", "--root", root).status).toBe(0)
    expect(filesIn(root)).toEqual([])
  })

  it("hold nothing that systemd finds fault with, nor does the server's", () => {
    const folder = scratchFolder()
    const paths = [...units.map((name) => `../systemd/${name}`), "../../cli/systemd/firebreak.service"]
    const copies = paths.map((path) => {
      const copy = join(folder, path.replace(/.*\//, ""))
      // The programs are not installed here, and systemd would say so.
      const text = readFileSync(new URL(path, import.meta.url), "utf8")
      writeFileSync(copy, text.replace(/^(Exec\w+=-?)(firebreak\S*|nft)/gm, "$1true"))
      return copy
    })
    const { status, stderr } = spawnSync("systemd-analyze", ["verify", ...copies], { encoding: "utf8" })
    expect([status, stderr.match(/.*firebreak.*/g)]).toEqual([0, null])
  })
})

/** A host with its own copy of each folder that the installation writes to, and a systemctl that only notes its orders. */
const machineOf = (host: Host) => {
  const disk = scratchFolder()
  const folders = { bin: "/usr/local/bin", etc: "/etc/systemd", lib: "/var/lib", run: "/run" }
  for (const name of [...Object.keys(folders), "run/systemd/system", "path", "tmp"])
    mkdirSync(join(disk, name), { recursive: true })
  // Node may lie in one of those folders.
  execFileSync("cp", ["--reflink=auto", process.execPath, join(disk, "path/node")])
  writeFileSync(join(disk, "path/systemctl"), `#!/bin/sh\necho "$*" >>${disk}/orders\n`, { mode: 0o755 })
  const mounts = Object.entries(folders).map(([name, path]) => `mount --bind ${disk}/${name} ${path}\n`)
  const env = { ...cleanEnvironment, PATH: `${disk}/path:/usr/local/bin:${process.env.PATH}`, TMPDIR: `${disk}/tmp` }
  const sh = async (line: string) => {
    writeFileSync(join(disk, "orders"), "")
    const child = host.spawn(["unshare", "--mount", "sh", "-c", `set -e\n${mounts.join("")}${line}`], { env })
    let output = ""
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data))
    const [code] = await once(child, "close")
    return { code, output, orders: readFileSync(join(disk, "orders"), "utf8").split("\n").filter(Boolean) }
  }
  return { disk, sh }
}

const withCurl = { isMet: namespaces.isMet && has("curl"), advice: `${namespaces.advice} They also need curl.` }

describeWith(withCurl, "the line of pairing-key --install", () => {
  it("fetches, installs and pairs the agent, which uninstall removes with its rules", async () => {
    const lab = await Lab.start()
    const host = await lab.host()
    const { disk, sh } = machineOf(host)
    const lineFor = async (...flags: Array<string>) =>
      (await firebreak(["pairing-key", "--install", ...flags, "--url", lab.server.url, "--ca", lab.caFile])).stdout
    const line = await lineFor()

    const damaged = await sh(line.replace(/echo "\w{8}/, 'echo "00000000'))
    expect([damaged.code, damaged.orders, readdirSync(join(disk, "bin"))]).toEqual([1, [], []])

    const installed = await sh(line)
    expect(installed).toMatchObject({ code: 0, orders: ["enable", "restart"].map((verb) => `${verb} ${units[1]}`) })
    expect(readdirSync(join(disk, "etc/system")).sort()).toEqual(units)
    const program = readFileSync(join(disk, "bin/firebreak-agent"), "utf8")
    // The units would not find this Node by themselves.
    expect(program.split("\n", 1)).toEqual([`#!${disk}/path/node`])
    const checksum = await sh(`curl -fsSk ${lab.url}/download/firebreak-agent.cjs.sha256`)
    expect(checksum.output).toBe(`${/echo "(\w{64})/.exec(line)[1]}  firebreak-agent.cjs\n`)

    const href = /Paired as (\S+)\./.exec(installed.output)[1]
    const running = sh(`echo $$ >${disk}/pid; exec firebreak-agent run`)
    await eventually(() => expect(host.exec("nft", "list", "tables")).toContain("inet firebreak"))
    process.kill(Number(readFileSync(join(disk, "pid"), "utf8")), "SIGTERM")
    await running

    // The key is used up, so pairing again fails, and the agent that was stopped for it is started again.
    const again = await sh(`${line.trim()} --force`)
    expect([again.code, again.orders.map((order) => order.split(" ")[0])]).toEqual([1, ["enable", "stop", "start"]])
    expect(await sh("firebreak-agent install")).toMatchObject({ code: 0, orders: installed.orders })
    expect((await sh("firebreak-agent status")).output).toContain(href)

    expect(await sh("firebreak-agent uninstall")).toMatchObject({
      code: 1,
      output: expect.stringMatching(/This host is paired/),
      orders: []
    })
    expect(await sh("firebreak-agent uninstall --force")).toMatchObject({
      code: 0,
      orders: [`disable --now ${units.toReversed().join(" ")}`, "daemon-reload"]
    })
    expect(host.exec("nft", "list", "tables")).toBe("")
    expect(["bin", "etc"].flatMap((name) => filesIn(join(disk, name)))).toEqual([])
    expect(existsSync(join(disk, "lib/firebreak-agent"))).toBe(false)
  })
})
