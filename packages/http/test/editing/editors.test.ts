import { Clock, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { basic, clientOf } from "../../../../test-support/api.js"
import { at, complaint, draft, manage, org, outcome, rule, start, traffic } from "../support.js"

const conflict = "409 record_changed"

/** A ruleset as A has fetched it, and B, who has another key. */
const withRuleSet = async (options?) => {
  const a = await start(options)
  const { authUsername, secret } = await a.engine.apiKeys.create(1, 1, { name: "B" })
  const { href } = await a.drafted("rule_sets", "Shop", { scopes: [[]], rules: [rule] })
  await a.provision()
  return { a, b: clientOf(a.handler, basic(authUsername, secret)), href, fetched: await a.read(href) }
}

describe("a record that is sent back whole", () => {
  it.each(["another key", "the same key"])("does not delete a rule that %s has added since", async (who) => {
    const { a, b, href, fetched } = await withRuleSet()
    await (who === "another key" ? b : a).create(`${href}/deny_rules`, traffic)
    expect(await outcome(a.send("PUT", href, { ...fetched, description: "new" }))).toBe(conflict)
    // A write of A's own in between does not make B's change A's.
    await a.update(href, { updated_at: fetched.updated_at, description: "new" })
    expect(await outcome(a.send("PUT", href, { ...fetched, description: "newer" }))).toBe(conflict)
    expect(await a.read(href)).toMatchObject({ description: "new", deny_rules: [traffic] })
  })

  it("does not undo another editor's write of the same copy, though the clock stands still", async () => {
    const stopped = Object.assign(Clock.make(), { unsafeCurrentTimeMillis: () => 1_700_000_000_000 })
    const { a, b, href, fetched } = await withRuleSet({ provide: Layer.setClock(stopped) })
    await b.update(href, { ...fetched, enabled: false })
    expect(await outcome(a.send("PUT", href, { ...fetched, description: "new" }))).toBe(conflict)
  })

  it("does not bring back a deleted rule, a reverted change or a rule's former ports", async () => {
    const { a, b, href, fetched } = await withRuleSet()
    const [old] = fetched.rules
    await b.update(old.href, { ingress_services: [{ proto: 6, port: 443 }] })
    expect(await outcome(a.send("PUT", old.href, { ...old, description: "new" }))).toBe(conflict)
    expect(await outcome(a.send("PUT", href, { rules: [old] }))).toBe(conflict)

    const added = await b.create(`${href}/deny_rules`, traffic)
    const withDeny = await a.read(href)
    await b.remove(added.href)
    expect(await outcome(a.send("PUT", href, withDeny))).toBe(conflict)

    const edited = await a.read(href)
    await b.remove(`${org}/sec_policy/pending`)
    expect(await outcome(a.send("PUT", href, edited))).toBe(conflict)
  })

  it("does not undo the draft's changes when it was fetched from the active policy", async () => {
    const { a, b, href } = await withRuleSet()
    await b.update(href, { enabled: false })
    expect(await outcome(a.send("PUT", href, await a.read(at("active", { href }))))).toBe(conflict)
  })

  it("can be sent any number of times by one editor, with the same changes or others", async () => {
    const { a, href, fetched } = await withRuleSet()
    const extended = { ...fetched, deny_rules: [traffic], rules: [...fetched.rules, { ...rule, description: "added" }] }
    await a.update(href, extended)
    const once = await a.read(href)
    await a.update(href, extended)
    expect(await a.read(href)).toEqual(once)
    for (let round = 0; round < 10; round++) await a.update(href, { ...fetched, description: `${round}` })
    const inAnotherZone = new Date(Date.parse(fetched.updated_at) + 3_600_000).toISOString().replace("Z", "+01:00")
    await a.update(href, { ...fetched, updated_at: inAnotherZone })
    expect(await a.read(href)).toMatchObject({ description: null, rules: fetched.rules, deny_rules: [] })
  })

  it("is not held up by what an agent reports beside it, and does not undo a suspension", async () => {
    const { a, b } = await withRuleSet()
    const workload = await a.workload("web-1")
    await manage(a, workload)
    const [fetched, ven] = [await a.read(workload.href), await a.read(workload.href.replace("workloads", "vens"))]
    await b.update(ven.href, { name: "renamed" })
    await a.update(workload.href, { ...fetched, description: "new" })
    await a.update(workload.href, { ...fetched, agent: { status: { status: "suspended" } } })
    await a.update(workload.href, fetched)

    await b.update(ven.href, { status: "suspended" })
    expect(await outcome(a.send("PUT", workload.href, fetched))).toBe(conflict)
    expect(await outcome(a.send("PUT", ven.href, { ...ven, name: "renamed" }))).toBe(conflict)
  })

  it("fails by itself in a bulk call", async () => {
    const { a, b } = await withRuleSet()
    const label = await a.label("env", "dev")
    const fetched = [await a.read((await a.workload("one")).href), await a.read((await a.workload("two")).href)]
    await b.update(fetched[0].href, { labels: [label] })
    const edited = fetched.map((workload) => ({ ...workload, description: "new" }))
    const { body } = await a.send("PUT", `${org}/workloads/bulk_update`, edited)
    expect(body).toMatchObject([{ token: "record_changed" }, { status: "updated" }])
    expect(await a.read(fetched[0].href)).toMatchObject({ labels: [label], description: null })
  })

  it("is not checked when its updated_at is unset, and is refused when that is no time", async () => {
    const { a, href } = await withRuleSet()
    for (const updated_at of [null, "", "0001-01-01T00:00:00Z"]) {
      await a.update(href, { updated_at, description: `${updated_at}` })
    }
    const malformed = a.send("PUT", href, { updated_at: "yesterday" })
    expect(await complaint(malformed)).toBe("updated_at must be an RFC 3339 timestamp")
  })
})

describe("a PUT that changes nothing", () => {
  it("leaves a ruleset with nothing pending, whether or not its rules have their hrefs", async () => {
    const { a, b, href, fetched } = await withRuleSet()
    for (const body of [fetched, {}, { name: "Shop", scopes: [[]], rules: [rule] }]) await b.update(href, body)
    expect(await a.read(href)).toEqual({ ...fetched, update_type: null })
    expect(await a.read(`${org}/sec_policy/pending`)).toEqual({})
  })
})

describe("If-Match", () => {
  it("takes the ETag of the last answer, a weak one, a list and *", async () => {
    const { a, href } = await withRuleSet()
    let etag = (await a.send("GET", href)).headers.get("etag")
    for (const spell of [(tag) => tag, (tag) => `W/${tag}`, (tag) => `"0", ${tag}`, () => "*"]) {
      const answer = await a.send("PUT", href, { description: spell(etag) }, { "if-match": spell(etag) })
      expect(answer.status).toBe(204)
      expect(await outcome(a.send("DELETE", href, undefined, { "if-match": etag }))).toBe("412 precondition_failed")
      etag = answer.headers.get("etag")
    }
    expect(await outcome(a.send("DELETE", href, undefined, { "if-match": etag }))).toBe("204")
  })

  it("fails when it is malformed, or on a write that is not about one record", async () => {
    const { a, href } = await withRuleSet()
    expect(await outcome(a.send("PUT", href, {}, { "if-match": "seven" }))).toBe("412 precondition_failed")
    expect(await outcome(a.send("POST", `${org}/sec_policy`, {}, { "if-match": '"1"' }))).toBe(
      "412 precondition_failed"
    )
  })
})

describe("a provision with a preview's changes_digest", () => {
  const digest = async (api, body = {}) => (await api.send("POST", `${org}/analysis/preview`, body)).body.changes_digest
  const provision = (api, body) => outcome(api.send("POST", `${org}/sec_policy`, body))

  it("is refused once a change has been added, edited or reverted", async () => {
    const { a, b, href } = await withRuleSet()
    for (const interfere of [
      () => b.create(`${href}/sec_rules`, rule),
      () => b.create(`${draft}/services`, { name: "new", service_ports: [{ proto: 6 }] }),
      () => b.remove(`${org}/sec_policy/pending`)
    ]) {
      await a.update(href, { description: "previewed" })
      const changes_digest = await digest(a)
      await interfere()
      expect(await provision(a, { changes_digest })).toBe("409 pending_changes_differ")
    }
    expect(await a.read(at("active", { href }))).toMatchObject({ description: null })
    expect(await provision(a, { changes_digest: null })).toBe("406 input_validation_error")
  })

  it("goes through while the previewed subset is the same", async () => {
    const { a, b, href } = await withRuleSet()
    await a.update(href, { description: "previewed" })
    const change_subset = { rule_sets: [{ href }] }
    const changes_digest = await digest(a, { change_subset })
    await b.create(`${draft}/services`, { name: "new", service_ports: [{ proto: 6 }] })
    expect(await provision(a, { changes_digest })).toBe("409 pending_changes_differ")
    expect(await provision(a, { changes_digest, change_subset })).toBe("201")
  })
})

describe("a revert with the diff's digest", () => {
  it("drops nothing once the draft has been edited", async () => {
    const { a, b, href } = await withRuleSet()
    const shown = async () => ({
      change_subset: { rule_sets: [{ href }] },
      diff_digest: (await a.read(`${org}/changes/diff`)).digest
    })
    const revert = (body) => outcome(a.send("PUT", `${org}/sec_policy/delete`, body))
    await a.update(href, { description: "shown" })
    const before = await shown()
    await b.update(href, { description: "unseen" })
    expect(await revert(before)).toBe("409 pending_changes_differ")
    expect(await revert({ ...before, diff_digest: null })).toBe("406 input_validation_error")
    expect(await a.read(href)).toMatchObject({ description: "unseen" })
    expect(await revert(await shown())).toBe("204")
    expect(await a.read(href)).toMatchObject({ description: null })
  })
})

describe("a label's value", () => {
  it.each([" prod", "prod ", "prod\t", "prod\u00a0", "\ufeffprod", "prod\u200b"])("cannot be %j", async (value) => {
    const api = await start()
    const { href } = await api.label("env", "pre prod")
    const refusal = "value must not begin or end with a space or another invisible character"
    expect(await complaint(api.send("POST", `${org}/labels`, { key: "env", value }))).toBe(refusal)
    expect(await complaint(api.send("PUT", href, { value }))).toBe(refusal)
  })
})
