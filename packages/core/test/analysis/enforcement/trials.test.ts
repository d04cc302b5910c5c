import { describe, expect, it, onTestFinished } from "vitest"
import { org, refusal } from "../../fixtures.js"
import { startRollout } from "./support.js"

const forTenMinutes = { revertAfterSeconds: 600 }
const confirmedIn = ({ hosts }) => hosts.filter(({ isConfirmed }) => isConfirmed).map(({ workload }) => workload.name)

describe("a mode on trial", () => {
  it("returns to the former one when its time is up, and can then not be confirmed", async () => {
    const shop = await startRollout()
    const { hosts } = await shop.enforce("db", forTenMinutes)
    expect(hosts[0].revert).toEqual({
      mode: "visibility_only",
      at: new Date(shop.now().getTime() + 600_000).toISOString()
    })
    await shop.advance("599 seconds")
    expect(await shop.modeOf("db")).toBe("full")
    await shop.advance("1 second")
    expect(await shop.modeOf("db")).toBe("visibility_only")
    expect(await shop.events("workload.revert_mode")).toMatchObject([
      { severity: "warning", author: { type: "system" } }
    ])
    expect(await shop.engine.enforcement.confirm(org, { all: true })).toEqual({ hosts: [] })
  })

  it("stays once it is confirmed, which waits for the host to have applied it", async () => {
    const shop = await startRollout()
    const { confirm, status } = shop.engine.enforcement
    await shop.enforce("web db", forTenMinutes)
    await shop.fleet.agent("web").sync()
    expect(await status(org)).toMatchObject({ total: 2, numApplied: 1, hosts: [{ workload: { name: "db" } }, {}] })
    expect(confirmedIn(await confirm(org, { force: true, dryRun: true }))).toEqual(["web", "db"])
    expect(confirmedIn(await confirm(org))).toEqual(["web"])
    await shop.advance("11 minutes")
    expect([await shop.modeOf("web"), await shop.modeOf("db")]).toEqual(["full", "visibility_only"])
    expect(await shop.events("workload.confirm_mode")).toHaveLength(1)
  })

  it("ends when somebody sets another mode by hand, but not when they change something else", async () => {
    const shop = await startRollout()
    await shop.enforce("web db", forTenMinutes)
    await shop.update("web", { enforcementMode: "selective" })
    await shop.update("web", { enforcementMode: "full" })
    await shop.update("db", { enforcementMode: "full", description: "Sent back whole" })
    await shop.advance("11 minutes")
    expect([await shop.modeOf("web"), await shop.modeOf("db")]).toEqual(["full", "visibility_only"])
  })

  it.each([
    ["a further trial", { mode: "full", revertAfterSeconds: 1200 }, ["full", "visibility_only"]],
    ["a longer time", { mode: "selective", revertAfterSeconds: 1200 }, ["selective", "visibility_only"]],
    ["the same mode with no time", { mode: "selective" }, ["visibility_only", "visibility_only"]],
    ["another mode for good", { mode: "full" }, ["full", "full"]],
    ["the former mode", { mode: "visibility_only", revertAfterSeconds: 1200 }, ["visibility_only", "visibility_only"]]
  ])("followed by %s never settles on a mode that nobody stood by", async (_, request, modes) => {
    const shop = await startRollout()
    await shop.enforce("db", { mode: "selective", ...forTenMinutes })
    await shop.enforce("db", request)
    for (const mode of modes) {
      await shop.advance("11 minutes")
      expect(await shop.modeOf("db")).toBe(mode)
    }
  })

  it("is confirmed by whoever started it, or by somebody who names it and may write it", async () => {
    const shop = await startRollout()
    const [ann, bob] = [7, 8].map((id) => shop.asUser(id, "admin").enforcement)
    const scoped = shop.asUser(9, "workload_manager", [shop.ids.label("role=db")]).enforcement
    await ann.enforce(org, { all: true, mode: "full", ...forTenMinutes })
    await shop.fleet.sync()
    expect([await bob.confirm(org), await scoped.confirm(org)]).toEqual([{ hosts: [] }, { hosts: [] }])
    expect(await refusal(scoped.confirm(org, shop.named("web")))).toMatchObject({ _tag: "Forbidden" })
    expect(confirmedIn(await scoped.confirm(org, { all: true }))).toEqual(["db"])
    expect(confirmedIn(await ann.confirm(org))).toEqual(["web"])
  })

  it("is reverted by an engine that starts later, in listen-only mode too", async () => {
    const shop = await startRollout()
    await shop.enforce("db", forTenMinutes)
    await shop.engine.health.setListenOnly(true)
    const later = await (await shop.snapshot()).fork()
    onTestFinished(() => later.close())
    await later.advance("10 minutes")
    expect((await later.engine.workloads.get(org, shop.ids.workload("db"))).enforcementMode).toBe("visibility_only")
  })
})
