import { searchSettings } from "@firebreak/testing/properties"
import { expect, it } from "vitest"
import { describeWith } from "../../../test-support/requirement.js"
import { compareOnTheWire } from "./support/agreement.js"
import { namespacesAndDnsmasq } from "./support/dns.js"

const { seed, effort } = searchSettings()

describeWith(namespacesAndDnsmasq, "agents under random policies", () => {
  it(`pass and record connections exactly as explain says (seed ${seed})`, async () => {
    const { tally, disagreements, healths } = await compareOnTheWire({ seed, rounds: 6 * effort, probesEach: 250 })
    expect(disagreements).toEqual({ packets: [], records: [] })
    expect(healths).toEqual(Array(4).fill({ health: "active", messages: [] }))

    // Agreement means little unless every kind of probe both passed and failed, many times.
    const kinds = ["IPv4 6", "IPv4 17", "IPv6 6", "IPv6 17", "published", "container", "named"]
    const verdicts = ["allowed", "potentially_blocked", "blocked"].flatMap((verdict) => [
      verdict,
      `recorded ${verdict}`
    ])
    for (const key of [
      ...kinds.flatMap((kind) => [`${kind} true`, `${kind} false`]),
      ...verdicts,
      "quarantined",
      "silence",
      "refused"
    ]) {
      expect(tally[key], key).toBeGreaterThan(10)
    }
  })
})
