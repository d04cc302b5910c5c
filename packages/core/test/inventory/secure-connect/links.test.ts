import { generateKeyPairSync, X509Certificate } from "node:crypto"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Layer, Redacted } from "effect"
import { gatewayCertificate as certificate } from "../../../../../test-support/gateway.js"
import { SecretKey } from "../../../src/index.js"
import { ams, org, refusal, rule, sharedPorts, start } from "../../fixtures.js"
import { Supercluster } from "../../operations/supercluster/regions.js"

const capabilities = ["essential_traffic", "quarantine", "sec_connect", "machine_auth"]

const publicKeyOf = (namedCurve = "P-256") =>
  String(generateKeyPairSync("ec", { namedCurve }).publicKey.export({ type: "spki", format: "pem" }))

const withKey = (letter: string) => Layer.succeed(SecretKey, Redacted.make(letter.repeat(32)))

const branch = { name: "branch", address: "192.0.2.1", networks: ["10.88.0.0/24", "10.99.0.0/24"], certificate }

/** Two paired hosts, under one rule for TCP 80 with these fields. */
const linkedPair = async (fields: object = { secConnect: true }) => {
  const e = await start(sharedPorts(), withKey("k"))
  const profile = await e.pairingProfiles.create(org, { name: "p", enforcementMode: "full" })
  const { activationCode } = await e.pairingProfiles.createKey(org, profile.id)
  const pair = async (hostname: string, address: string, previous?) => {
    const facts = { hostname, osId: "linux", interfaces: [{ name: "eth0", address }], capabilities }
    const pairing = await e.agentProtocol.pair({ activationCode, ...facts }, previous)
    const agent = e.as(await e.agentProtocol.authenticate(pairing)).agentProtocol
    const links = async () => (await agent.policy()).policy.secureConnect
    return { pairing, id: pairing.workload, agent, links, digest: async () => (await agent.heartbeat()).policyDigest }
  }
  const [web, db] = [await pair("web", "10.0.0.1"), await pair("db", "10.0.0.2")]
  const ruleSet = await e.ruleSet([], { rules: [rule(fields)] })
  await e.provision()
  const explain = (destination, traffic = { proto: 6, port: 80 }) =>
    e.decisions.explain(org, { source: { workload: web.id }, destination, ...traffic })
  return { e, web, db, pair, ruleSet, explain }
}

const addressesIn = (links) => links?.peers.map(({ address }) => address)

it("keeps a host's links out of its policy view, where a scope hides peers", async () => {
  const { e, db } = await linkedPair()
  expect(addressesIn(await db.links())).toContain("10.0.0.1")
  expect(await e.policyViews.get(org, db.id)).not.toHaveProperty("secureConnect")
})

describe("a host's certificate for IPsec", () => {
  it("names its workload, is good for IKE alone, and has the name that its peers expect", async () => {
    const { e, web, db } = await linkedPair()
    expect(await e.secureConnectGateways.authority(org)).toEqual({ certificate: null })
    const issued = await Promise.all([web, db].map(({ agent }) => agent.issueCertificate({ publicKey: publicKeyOf() })))
    const [{ identity, certificate, authority }] = issued
    const [own, issuer] = [new X509Certificate(certificate), new X509Certificate(authority)]
    expect(own.verify(issuer.publicKey)).toBe(true)
    expect(own.subject.replaceAll("\n", ", ")).toBe(identity)
    expect(identity).toContain(`CN=${web.id}`)
    expect([own.keyUsage, issuer.keyUsage]).toEqual([["1.3.6.1.5.5.7.3.17"], ["1.3.6.1.5.5.7.3.17"]])
    expect(issued[1].authority).toBe(authority)
    expect(await e.secureConnectGateways.authority(org)).toEqual({ certificate: authority })
    expect(await db.links()).toMatchObject({ authority, peers: [{ address: "10.0.0.1", identity }, {}] })
  })

  it("comes from the same authority at every server, and from a new one once the secret key is lost", async () => {
    const { e, web } = await linkedPair()
    const authorityAt = async (engine) => {
      const { agentProtocol } = engine.as(await engine.agentProtocol.authenticate(web.pairing))
      return (await agentProtocol.issueCertificate({ publicKey: publicKeyOf() })).authority
    }
    const first = await authorityAt(e)
    expect(await authorityAt(await start(e.ports, withKey("k")))).toBe(first)
    const stranger = await start(e.ports, withKey("x"))
    expect(await refusal(authorityAt(stranger))).toMatchObject({ code: "secret_key_mismatch" })
    await stranger.secrets.replaceKey()
    expect((await web.links()).authority).toBeNull()
    const second = await authorityAt(stranger)
    expect(second).not.toBe(first)
    expect((await web.links()).authority).toBe(second)
  })

  it.scoped(
    "comes from a member of a supercluster, also one that is cut off, once the leader has made the authority",
    () =>
      Effect.gen(function* () {
        const { all, us, eu } = yield* Supercluster.start(["us", "eu"], () => withKey("k"))
        const host = yield* all.pair(us, eu)
        const { authority } = yield* host.at(eu).issueCertificate({ publicKey: publicKeyOf() })
        expect(yield* us.secureConnectGateways.authority(org)).toEqual({ certificate: authority })
        yield* all.cut(eu)
        expect(yield* host.at(eu).issueCertificate({ publicKey: publicKeyOf() })).toMatchObject({ authority })
      })
  )

  it("is refused for a key of another kind, and to a host that was unpaired", async () => {
    const { e, web } = await linkedPair()
    for (const publicKey of ["nonsense", publicKeyOf("P-384")]) {
      expect((await refusal(web.agent.issueCertificate({ publicKey }))).message).toContain("P-256")
    }
    await e.agents.unpair(org, { workloads: [web.id], firewallRestore: "saved" })
    expect(await refusal(web.agent.issueCertificate({ publicKey: publicKeyOf() }))).toMatchObject({
      code: "agent_unpaired"
    })
  })
})

describe("a host's links", () => {
  it.each([false, true])(
    "follow a peer that pairs again, is quarantined or unpaired (static: %s)",
    async (isStatic) => {
      const { e, web, db, pair } = await linkedPair()
      if (isStatic) {
        const { id } = await e.labels.create(org, { key: "env", value: "frozen" })
        await e.workloads.update(org, db.id, { labels: [id] })
        await e.firewall.update(org, { staticPolicyScopes: [[{ label: id }]] })
        await e.provision()
      }
      const [before, digest] = [await db.links(), await db.digest()]
      expect((await db.agent.policy()).digest).toBe(digest)
      await pair("web", "10.0.0.1", web.pairing)
      expect((await db.links()).peers[0].identity).not.toBe(before.peers[0].identity)
      expect(await db.digest()).not.toBe(digest)

      await e.quarantines.quarantine(org, { workloads: [web.id], reason: "test" })
      expect(addressesIn(await db.links())).toEqual(["10.0.0.2"])
      expect((await e.agents.policy(org, web.id)).secureConnect).toBeUndefined()
      await e.quarantines.release(org, { workloads: [web.id] })
      expect(addressesIn(await db.links())).toEqual(["10.0.0.1", "10.0.0.2"])
      await e.agents.unpair(org, { workloads: [web.id], firewallRestore: "saved" })
      expect(addressesIn(await db.links())).toEqual(["10.0.0.2"])
    }
  )

  it("stay while it is idle or suspended", async () => {
    const { e, web, db } = await linkedPair()
    await e.workloads.update(org, web.id, { enforcementMode: "idle" })
    await db.agent.reportStatus({ status: "suspended" })
    for (const host of [web, db]) expect(addressesIn(await host.links())).toEqual(["10.0.0.1", "10.0.0.2"])
  })

  it("are none under plain rules", async () => {
    expect(await (await linkedPair({})).web.links()).toBeUndefined()
  })

  it("leave an unmanaged workload out, as explain says", async () => {
    const { e, web, db, explain } = await linkedPair()
    const workload = await e.workload([], "10.0.0.3")
    expect(addressesIn(await web.links())).not.toContain("10.0.0.3")
    expect((await explain({ workload })).outbound).toMatchObject({
      verdict: "blocked",
      reason: expect.stringContaining("has no agent to set IPsec up")
    })
    expect((await explain({ workload: db.id }, { proto: 17, port: 500 })).outbound.reason).toContain("need no rule")
  })
})

describe("a secure connect gateway", () => {
  const toList = async (flag: string) => {
    const world = await linkedPair({})
    const ipRanges = [{ fromIp: "10.88.0.0/16" }]
    const { id: ipList } = await world.e.ipLists.create(org, { name: "far", ipRanges })
    await world.e.ruleSet([], { rules: [rule({ [flag]: true, consumers: [ams], providers: [{ ipList }] })] })
    await world.e.provision()
    const gateway = await world.e.secureConnectGateways.create(org, branch)
    const verdict = async (address: string) => (await world.explain({ address })).outbound.verdict
    return { ...world, gateway, verdict }
  }

  it("opens a sec_connect rule to its networks from its provision until its rollback", async () => {
    const { e, web, gateway, verdict } = await toList("secConnect")
    const { id: version } = await e.provisioning.version(org, "active")
    expect(await verdict("10.88.0.5")).toBe("blocked")
    expect(await e.provisioning.pending(org)).toMatchObject([{ collection: "secureConnectGateways", name: "branch" }])
    expect(await e.provisioning.impact(org, {})).toMatchObject({ managedWorkloads: 2 })

    const provisioned = await e.provisioning.provision(org, { subset: { secureConnectGateways: [gateway.id] } })
    expect(provisioned.objectCounts.secureConnectGateways).toBe(1)
    expect([await verdict("10.88.0.5"), await verdict("10.88.1.5")]).toEqual(["allowed", "blocked"])
    expect((await web.links()).gateways).toEqual([{ ...branch, networks: ["10.88.0.0/24"], ikeId: null }])

    await e.secureConnectGateways.update(org, gateway.id, { ikeId: "vpn.example.com" })
    await e.provisioning.revert(org)
    expect(await e.secureConnectGateways.get(org, gateway.id)).toMatchObject({ ikeId: null, updateType: null })

    await e.provisioning.restore(org, version)
    expect([await verdict("10.88.0.5"), await web.links()]).toEqual(["blocked", undefined])
    const { items } = await e.events.list(org, { type: "secure_connect_gateway.create" })
    expect(items).toHaveLength(1)
  })

  it("proves no machine", async () => {
    const { e, explain } = await toList("machineAuth")
    await e.provision()
    expect((await explain({ address: "10.88.0.5" })).outbound).toMatchObject({
      verdict: "blocked",
      reason: expect.stringContaining("proves no machine")
    })
  })

  it.each([
    [{ networks: ["fd00::/64"] }, "must be IPv4"],
    [{ certificate: certificate.replace(/\n.{64}\n/, "\n") }, "one whole certificate"],
    [{ certificate: `${certificate}-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----` }, "no key"]
  ])("is refused with %#", async (fields, reason) => {
    const e = await start()
    expect((await refusal(e.secureConnectGateways.create(org, { ...branch, ...fields }))).message).toContain(reason)
  })

  it("is not provisioned beside another with the same network", async () => {
    const e = await start()
    await e.secureConnectGateways.create(org, branch)
    await e.secureConnectGateways.create(org, { ...branch, name: "other", networks: ["10.88.0.0/16"] })
    expect((await refusal(e.provision())).message).toContain('overlaps one of "branch"')
  })
})
