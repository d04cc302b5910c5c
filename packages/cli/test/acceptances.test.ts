import { describe, expect, it } from "vitest"
import { hostOf } from "../../../test-support/agents.js"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { expectRefusal } from "./support/refusal.js"

describe("a preview of a new host", () => {
  it("is inconclusive without its flows, breaks on a scanner's, and passes while those are accepted", async () => {
    const cwd = scratchFolder()
    const server = await Server.start(["--demo"], { cwd })
    const ask = (...args) => firebreak(["preview", ...args, "--url", server.url], { cwd })
    const preview = () => ask("--no-draft", "--hosts", "lab-new", "--mode", "full")
    await server.ok("POST", "/orgs/1/workloads", hostOf("lab-new", "10.99.0.1"))

    const unseen = await preview()
    expect(unseen).toMatchObject({ code: 1, stderr: expect.stringContaining("inconclusive") })
    expect(unseen.stdout).toMatch(/lab-new +none +0 +0 +0 +No recorded flow involves it/)

    const scan = { src: { ip: "192.0.2.7" }, dst: { ip: "10.99.0.1" }, service: { proto: 6, port: 22 } }
    await server.ok("POST", "/orgs/1/agents/bulk_traffic_flows", [scan])
    const accept = ["accept", "--from", "192.0.2.0/24", "--to", "lab-new", "--ports", "tcp/1-1024,icmp/8"]
    expectRefusal(await ask(...accept), /--reason is required/)
    await ask(...accept, "--reason", "Weekly scan", "--dry-run")
    expect((await preview()).stderr).toContain("would block 1 flow")

    await ask(...accept, "--reason", "Weekly scan")
    expect((await ask("accepted")).stdout).toMatch(/1 +192.0.2.0\/24 +lab-new +tcp\/1-1024,icmp\/8 +\S+ +Weekly scan/)
    const passed = await preview()
    expect(passed).toMatchObject({ code: 0, stdout: expect.stringContaining("acceptance 1: Weekly scan") })
    expect(passed.stdout).toContain(
      "Nothing would break but the 1 accepted flow, as far as the weak evidence for 1 host"
    )

    expect((await ask("withdraw", "1")).code).toBe(0)
    expect((await preview()).code).toBe(1)
  })
})
