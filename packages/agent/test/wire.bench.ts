// Counts the disagreements between packets, `explain` and the recorded verdicts in 100,000 probes.
import { searchSettings } from "@firebreak/testing/properties"
import { writeFileSync } from "node:fs"
import { expect, it } from "vitest"
import { compareOnTheWire } from "./support/agreement.js"
import { namespacesAndDnsmasq } from "./support/dns.js"

it("compares packets, explain and recorded verdicts", async () => {
  expect(namespacesAndDnsmasq.isMet, namespacesAndDnsmasq.advice).toBe(true)
  const { tally, disagreements } = await compareOnTheWire({
    seed: searchSettings().seed,
    rounds: 70,
    probesEach: 1500
  })
  const sum = (stem: string) =>
    Object.entries(tally).reduce((all, [key, count]) => all + (key.startsWith(stem) ? count : 0), 0)
  const figures = [
    { name: "Probes over 70 random policies", value: tally.all, atLeast: 100_000 },
    { name: "… that were blocked", value: tally.blocked },
    { name: "… to a published port", value: sum("published") },
    { name: "… from a container", value: sum("container") },
    { name: "… to a name", value: sum("named") },
    { name: "… from or to a quarantined host", value: tally.quarantined },
    { name: "Packets that disagree with explain", value: disagreements.packets.length, atMost: 0 },
    { name: "Recorded verdicts", value: sum("recorded") },
    { name: "… that disagree with explain, or are missing", value: disagreements.records.length, atMost: 0 }
  ]
  for (const text of Object.values(disagreements).flat().slice(0, 200)) process.stderr.write(`${text}\n`)
  writeFileSync(process.env.FIREBREAK_FIGURES, JSON.stringify(figures.map((figure) => ({ ...figure, unit: "" }))))
})
