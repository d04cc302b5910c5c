import { describe, expect, it } from "vitest"
import { ams, org, refusal, rule, start, tcp } from "../../fixtures.js"

const telnetd = { processName: "tlntsvr.exe" }

/** Two hosts that may use TCP 23 and 443, but for an override deny of one Windows entry. */
const withDenyOf = async (entry, { byAddress = false } = {}) => {
  const e = await start()
  const source = await e.workload([], "10.0.0.1", { enforcementMode: "full" })
  const destination = await e.workload([], "10.0.0.2", { enforcementMode: "full", osId: "win-x86_64-server" })
  for (const id of [source, destination]) await e.agents.attach(org, id)
  const { id: service } = await e.services.create(org, { name: "denied", windowsServices: [entry] })
  const providers = [byAddress ? { ipList: await e.ipList("10.0.0.0/24") } : ams]
  await e.ruleSet([], {
    rules: [rule({ ingressServices: [tcp(23), tcp(443)] })],
    denyRules: [rule({ providers, ingressServices: [service], override: true })]
  })
  await e.provision()
  const ends = { source: { workload: source }, destination: { workload: destination } }
  const denies = (entries) => entries.filter(({ action }) => action === "override_deny")
  return {
    verdicts: async (port, program = {}) => {
      const { outbound, inbound } = await e.decisions.explain(org, { ...ends, proto: 6, port, ...program })
      return [outbound.verdict, inbound.verdict]
    },
    reached: async (port) => (await e.blastRadius.from(org, { workload: source, ports: [tcp(port)] })).total,
    outbound: denies((await e.agents.policy(org, source)).outbound),
    inbound: denies((await e.agents.policy(org, destination)).inbound)
  }
}

describe("a deny of a Windows program", () => {
  it.each([
    [telnetd, telnetd],
    [{ serviceName: "TlntSvr" }, { windowsServiceName: "tlntsvr" }],
    [{ ...telnetd, proto: 6, port: 23 }, telnetd]
  ])("acts only at the destination: %j", async (entry, program) => {
    const { verdicts, reached, outbound, inbound } = await withDenyOf(entry)
    expect(await verdicts(443)).toEqual(["allowed", "allowed"])
    expect(await verdicts(23, { processName: "other", windowsServiceName: "other" })).toEqual(["allowed", "allowed"])
    expect(await verdicts(23, program)).toEqual(["allowed", "blocked"])
    expect([outbound.length, inbound.length]).toEqual([0, 1])
    expect(await reached(443)).toBe(1)
  })

  it("is refused for an IP list, where no host could tell the program", async () => {
    expect((await refusal(withDenyOf(telnetd, { byAddress: true }))).code).toBe("not_enforceable")
  })
})

describe("a deny of a Windows entry that names no program", () => {
  it("acts at both ends", async () => {
    const { verdicts, outbound } = await withDenyOf({ proto: 6, port: 23 })
    expect(await verdicts(23)).toEqual(["blocked", "blocked"])
    expect(outbound).toMatchObject([{ services: [{ proto: 6, port: 23 }] }])
  })
})
