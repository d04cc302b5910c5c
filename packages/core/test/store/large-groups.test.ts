import { buildEstateOn } from "@firebreak/testing"
import { Effect, Either } from "effect"
import { describe, expect, it } from "vitest"
import { labelKind } from "../../src/records/labels.js"
import { Store } from "../../src/store/catalog/Store.js"
import { idsOf, inside, org, start, tcp } from "../fixtures.js"

/** An estate with a provisioned group of so many labels, of which only the last is on a workload. */
const withGroupOf = async (count) => {
  const engine = await start()
  const ids = await buildEstateOn(engine, {
    workloads: { db: { labels: { role: "db" }, address: "10.0.0.5", mode: "full" } }
  })
  const addLabels = (tx) =>
    Either.right(
      Array.from({ length: count }, (_, n) => {
        const id = tx.serial(labelKind)
        tx.put(labelKind, { ...tx.view.table(labelKind).last(), ...tx.created(id), key: "app", value: `app ${n}` })
        return id
      })
    )
  const labels = await inside(
    engine,
    Effect.flatMap(Store, (store) => store.unchecked.write(org, addLabels))
  )
  const group = await engine.group("app", labels)
  const member = await engine.workload([labels.at(-1)], "10.0.0.9")
  await engine.provision()
  return { engine, group, member, db: ids.workload("db") }
}

describe("a group of thousands of labels that are on no workload", () => {
  it("can be the scope of a caller who lists workloads", async () => {
    const { engine, group, member } = await withGroupOf(10_000)
    const scoped = engine.asRole("workload_manager", [{ labelGroup: group }])
    expect(idsOf(await scoped.workloads.list(org))).toEqual([member])
  })

  it("can be the source of a new rule, after which hosts are scored as on a fresh server", async () => {
    const { engine, group, db } = await withGroupOf(10_000)
    const scoreOn = async ({ ransomware }) =>
      (await ransomware.ofWorkloads(org, [db])).get(db).ransomwareProtectionPercent
    const before = await scoreOn(engine)
    await engine.rule(await engine.ruleSet(), { consumers: [{ labelGroup: group }], ingressServices: [tcp(22)] })
    await engine.provision()
    const after = await scoreOn(engine)
    expect(after).toBeLessThan(before)
    expect(after).toBe(await scoreOn(await start(engine.ports)))
  })
})
