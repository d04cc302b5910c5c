import { Either } from "effect"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { eventually } from "../../../test-support/eventually.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { describeWith } from "../../../test-support/requirement.js"
import { Policy, read } from "../src/protocol.js"
import { render } from "../src/ruleset.js"
import { Bridge, namespaces } from "./support/network.js"

const sample = JSON.parse(readFileSync(new URL("policy.json", import.meta.url), "utf8"))

const nat = `table ip own {
  chain in { type nat hook prerouting priority dstnat; udp dport 81 redirect to :5432; udp dport 82 redirect to :80; }
}`

describeWith(namespaces, "a port that demands IPsec", () => {
  it("takes no plain traffic that the host's own NAT leads to it", async () => {
    const bridge = new Bridge()
    const [web, db] = [await bridge.addHost(), await bridge.addHost()]
    const [entry] = sample.inbound
    const fromWeb = (port: number, sec_connect: boolean) => ({
      ...entry,
      action: "allow",
      address_set: "web",
      services: [{ ...entry.services[0], proto: 17, port, to_port: null }],
      sec_connect
    })
    const policy = {
      ...sample,
      inbound: [fromWeb(5432, true), fromWeb(80, false)],
      outbound: [],
      address_sets: [{ id: "web", addresses: [web[4]] }],
      secure_connect: { identity: "CN=db", authority: null, peers: [], peers_left_out: false, gateways: [] }
    }
    const file = join(scratchFolder(), "rules.nft")
    const { text } = render(Either.getOrThrow(read(Policy, "the policy", JSON.stringify(policy))), {
      addresses: [],
      port: 443
    })
    writeFileSync(file, `${text}\n${nat}\n`)
    db.exec("nft", "--file", file)
    await db.order("listen", { addresses: [db[4]], ports: [80, 5432] })

    await web.order("sendUdp", { from: web[4], to: db[4], ports: [81, 5432], text: "plain" })
    await web.order("sendUdp", { from: web[4], to: db[4], ports: [82], text: "control" })
    await eventually(async () => expect(await db.order("hasHeard", "control")).toBe(true))
    expect(await db.order("hasHeard", "plain")).toBe(false)
  })
})
