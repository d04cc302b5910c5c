import { Either } from "effect"
import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { parseAddress } from "../src/addresses.js"
import { gapsIn } from "../src/gaps.js"
import { hasElementsOf, readListing, readNoted } from "../src/listing.js"
import { Policy, read } from "../src/protocol.js"
import { render } from "../src/ruleset.js"
import { matchesOf } from "../src/services.js"
import { unknownSurroundings } from "../src/surroundings.js"
import { noRules } from "../src/table.js"

const sample = JSON.parse(readFileSync(new URL("policy.json", import.meta.url), "utf8"))
const [entry] = sample.inbound
const server = { addresses: ["192.0.2.1", "2001:db8::1"], port: 8443 }

const reading = (changes) => read(Policy, "the policy", JSON.stringify({ ...sample, ...changes }))
const policyWith = (changes) => Either.getOrThrow(reading(changes))
const textWith = (changes) => render(policyWith(changes), server).text
const withEntry = (changes) => ({ inbound: [{ ...entry, ...changes }] })

describe("a ruleset", () => {
  it("is only the removal of the table for an idle host", () => {
    expect(render(policyWith({ enforcement_mode: "idle" }), server)).toBe(noRules)
  })

  it("blocks nothing under visibility only", () => {
    for (const log_traffic of [false, true]) {
      expect(textWith({ enforcement_mode: "visibility_only", log_traffic })).not.toMatch(/drop|reject/)
    }
  })

  it("lets the agent reach its server before a policy that denies everything and has no essential entries", () => {
    const [exempt] = textWith({}).split("chain output {")[1].split("goto")
    for (const rule of ["ip daddr 192.0.2.1 tcp dport 8443", "ip6 daddr 2001:db8::1 tcp dport 8443", "skgid 65530"]) {
      expect(exempt).toContain(rule)
    }
  })

  it("lets the agent reach a server that it knows by an IPv4-mapped address", () => {
    const mapped = { addresses: [parseAddress("::ffff:192.0.2.7").value], port: 8443 }
    expect(render(policyWith({}), mapped).text).toContain("ip daddr 192.0.2.7 tcp dport 8443")
  })

  it("notes only the flows that the visibility level asks for", () => {
    expect(textWith({ visibility_level: "flow_off" })).not.toContain("seen_")
    expect(textWith({ visibility_level: "flow_drops" })).not.toContain("note_inbound_allowed")
    expect(textWith({ visibility_level: "flow_drops" })).toContain("note_inbound_blocked")
  })

  it("holds none of the server's text", () => {
    const name = 'odd" name; }'
    const text = textWith({
      digest: name,
      visibility_level: name,
      address_sets: [{ id: name, addresses: ["FD00:0::1"] }],
      ...withEntry({ address_set: name, rule: { href: `${name}/sec_rules/7` } }),
      outbound: []
    })
    expect(text).not.toContain("odd")
    expect(text).toContain("elements = { fd00::1 }")
    expect(text).toContain('comment "sec_rules/7"')
  })

  it.each([
    "db.example.com",
    "010.0.0.1",
    "1.2.3",
    "10.0.0.0/33",
    "10.0.0.1-fd00::1",
    "fe80::1%eth0",
    "10.0.0.1 }",
    "10.0.0.1\n",
    ""
  ])("is refused for the address %j", (address) => {
    expect(reading({ address_sets: [{ id: "41d0", addresses: [address] }] }).left.message).toBe(
      "Cannot read the policy: address_sets.0.addresses.0: must be an IP address, a CIDR block or a range"
    )
  })

  it.each([
    [{ services: [{ ...entry.services[0], port: "ssh" }] }, "port"],
    [{ services: [{ ...entry.services[0], to_port: 65_536 }] }, "to_port"],
    [{ services: [{ ...entry.services[0], process_name: "sqlservr.exe" }] }, "process_name"],
    [{ action: "inspect" }, "action: must be one of essential, quarantine, override_deny, allow, allow_open, deny"],
    [{ address_set: "missing" }, "no address set"]
  ])("is refused for an entry with %j", (changes, reason) => {
    expect(reading(withEntry(changes)).left.message).toContain(reason)
  })

  it("merges ports, and gives a port without a protocol to both TCP and UDP", () => {
    const on = (proto, port, toPort = port) => ({ proto, port, toPort, icmpType: null, icmpCode: null })
    expect(matchesOf([on(6, 85), on(6, 80, 90), on(6, 91), on(null, 0), on(47, null), on(132, 80)], 4)).toEqual([
      "tcp dport { 0, 80-91 }",
      "udp dport 0",
      "meta l4proto 47"
    ])
  })

  it("gives each family its own ICMP", () => {
    const icmp = (proto, icmpType, icmpCode = null) => ({ proto, port: null, toPort: null, icmpType, icmpCode })
    const services = [icmp(1, 8), icmp(1, 0), icmp(1, 3, 0), icmp(58, 128), icmp(58, null)]
    expect(matchesOf(services, 4)).toEqual(["icmp type { 8, 0 }", "icmp type 3 icmp code 0"])
    expect(matchesOf(services, 6)).toEqual(["meta l4proto 58"])
  })
})

describe("what the agent cannot enforce", () => {
  const fault = (type, text) => ({ type, message: expect.stringMatching(`${text}.*${entry.rule.href}`) })

  it.each([{ sec_connect: true }, { machine_auth: true }])(
    "includes an entry with %j, which is left out",
    (changes) => {
      expect(gapsIn(policyWith(withEntry(changes)))).toEqual([fault("secure_connect", "IPsec")])
      expect(textWith(withEntry(changes))).not.toContain("5432")
    }
  )

  it("includes the rules that the server withheld", () => {
    const { rule } = entry
    expect(gapsIn(policyWith({}))).toEqual([])
    expect(gapsIn(policyWith({ withheld_rules: [{ rule, needs: ["machine_auth", "user_groups"] }] }))).toEqual([
      fault("secure_connect", "IPsec"),
      fault("unenforced", "user_groups")
    ])
  })
})

describe("a listing", () => {
  const listed = (settings, name = "seen_a_usual_v4") =>
    `table inet firebreak {\n\tset ${name} {\n\t\t${settings}\n\t}\n\n` +
    "\tchain input {\n\t\ttype filter hook input priority 0; policy accept;\n\t\tdrop\n\t}\n}\n"

  it("has the same fingerprint whatever other tables there are, and however many elements", () => {
    expect(readListing(`table inet firebreak_other {\n}\n${listed("size 4096\t# count 2")}`)).toEqual({
      ...readListing(listed("size 4096")),
      exists: true,
      ruleCount: 1,
      chains: ["input"],
      sets: ["seen_a_usual_v4"],
      isStrange: false
    })
  })

  it("gives flows with their verdicts", () => {
    const elements =
      "elements = { 10.0.0.1 . 10.0.0.2 . 6 . 22 . 0x00000008 counter packets 3 bytes 180,\n" +
      "\t\t\t     10.0.0.1 . 10.0.0.2 . 1 . 772 . 0x00000003 counter packets 1 bytes 28 }"
    const [denied, unjudged] = readNoted(listed(elements)).flows
    expect(denied).toMatchObject({
      service: { proto: 6, port: 22 },
      numConnections: 3,
      policyDecision: "blocked",
      boundaryDecision: "blocked"
    })
    expect(unjudged).toMatchObject({ service: { proto: 1 }, icmpType: 3, icmpCode: 4, flowDirection: "outbound" })
    expect(unjudged).not.toHaveProperty("policyDecision")
  })

  it.each([
    ["10.0.0.0/30, 10.0.0.9", true],
    ["10.0.0.0/30", false],
    ["10.0.0.0/29, 10.0.0.9", false],
    ["10.0.0.0/30, 10.0.0.9, 10.0.0.20", false]
  ])("of %s has the agent's own elements: %s", (elements, isOwn) => {
    const policy = policyWith({
      inbound: [entry],
      outbound: [],
      address_sets: [{ id: "41d0", addresses: ["10.0.0.0-10.0.0.3", "10.0.0.9/32"] }]
    })
    const { sets } = render(policy, server, unknownSurroundings)
    expect(hasElementsOf(listed(`elements = { ${elements} }`, sets[0].name), sets)).toBe(isOwn)
  })
})
