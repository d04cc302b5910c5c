import { describe, expect, it } from "vitest"
import { org } from "../../fixtures.js"
import { arrange, notesOf, problemsOf, unchanged } from "./support.js"

describe("the labels of an import", () => {
  it("take the spelling that exists, or else the commonest", async () => {
    const { engine, run, labelValues } = await arrange()
    await engine.label("app", "Web Shop")
    const result = await run('host,env,app\na,Prod,web  shop\nb,prod,WEB SHOP\nc,"prod ",\nd,\u200BPROD,')
    expect(result.newLabels).toEqual([{ key: "env", value: "prod", isApplied: true }])
    expect(await labelValues()).toEqual(["Web Shop", "prod"])
  })

  it("are a problem where several exist and none is spelled so, unless the workload has one of them", async () => {
    const { engine, run } = await arrange()
    const [upper] = [await engine.label("env", "Prod"), await engine.label("env", "prod")]
    await engine.workload([upper], null, { hostname: "a" })
    const result = await run("host,env\na,PROD\nb,PROD\nc,prod", { dryRun: true })
    expect(result).toMatchObject({ numUnchanged: 1, changes: [{ name: "c" }], newLabels: [] })
    expect(problemsOf(result)).toEqual(["3 ambiguous_match"])
  })
})

describe("a row", () => {
  it("changes nothing the second time, and a blank cell leaves a value alone", async () => {
    const { engine, run, all, estate } = await arrange()
    const sheet = "host,ip,env,app,description\nweb,10.0.0.1/24,prod,shop,Front"
    await run(sheet)
    const before = [await all(), await engine.events.list(org)]
    expect(await run(sheet)).toMatchObject(unchanged(1))
    expect([await all(), await engine.events.list(org)]).toEqual(before)

    const { changes } = await run("host,ip,env,app,description\nWEB,,dev,,")
    expect(changes).toMatchObject([
      { action: "update", fields: [{ field: "label:env", before: "prod", after: "dev" }] }
    ])
    expect(await estate()).toEqual(["web 10.0.0.1/24 app=shop env=dev"])
  })

  it("replaces addresses, of its column's family only, and keeps what it does not say of the others", async () => {
    const { engine, run, all } = await arrange()
    const kept = { name: "bond0", address: "10.0.0.1", cidrBlock: 24, defaultGatewayAddress: "10.0.0.254" }
    await engine.workloads.create(org, {
      hostname: "a",
      interfaces: [kept, { name: "b", address: "10.0.1.1" }, { name: "c", address: "fd00::1" }]
    })
    await run("host,IPv4 Address,IPv6 Address\na,10.0.0.1 10.0.2.1,")
    expect((await all())[0].interfaces).toMatchObject([kept, { address: "fd00::1" }, { address: "10.0.2.1" }])
    await run("host,ip\na,10.0.0.1")
    expect((await all())[0].interfaces).toMatchObject([kept])
  })

  it("finds its workload by a short or a full hostname, and keeps the full one", async () => {
    const { run, estate } = await arrange()
    await run("host,ip\na.example.com,10.0.0.1\nb,10.0.0.2")
    await run("host,env\nA,prod\nb.example.com.,dev")
    await run("host,env\na.example.org,test")
    expect(await estate()).toEqual([
      "a.example.com 10.0.0.1 env=prod",
      "b.example.com 10.0.0.2 env=dev",
      "a.example.org env=test"
    ])
    expect(await run("host,ip,env\na,10.0.0.1,prod")).toMatchObject(unchanged(1))
  })

  it("finds it by its id, its key in another system, its name, or an address that is all it has", async () => {
    const { engine, run, estate, all } = await arrange()
    const id = await engine.workload([], null, { hostname: "one" })
    await engine.workload([], null, { hostname: "two", externalDataSet: "cmdb", externalDataReference: "2" })
    await engine.workload([], null, { name: "Third" })
    expect(notesOf(await run("ip,env\n10.0.0.4,prod"))).toEqual(["2 no_name"])
    await run(`href,external_data_set,external_data_reference,name,hostname,ip
      /orgs/1/workloads/${id},,,,uno,
      ,cmdb,2,,dos,
      ,,,third,tres,
      ,,,,cuatro,10.0.0.4`)
    expect((await estate()).map((line) => line.trim())).toEqual(["uno", "dos", "tres", "cuatro 10.0.0.4 env=prod"])
    expect((await all())[3].name).toBe("cuatro")
  })

  it("is ambiguous if it fits several workloads, or one by its short name but not by its address", async () => {
    const { run } = await arrange()
    await run("host,ip\na.example.com,10.0.0.1\na.example.org,10.0.0.2\nb,10.0.0.3")
    const result = await run("host,ip,env\na,,prod\nb.example.org,10.0.0.9,dev")
    expect(problemsOf(result)).toEqual(["2 ambiguous_match", "3 ambiguous_match"])
    expect(result.problems[0].reason).toMatch(/"a.example.com" \(10.0.0.1\) or the workload "a.example.org"/)

    const both = "host,ip\nb.example.org,10.0.0.9\nb.example.com,10.0.0.3"
    expect((await run(both)).changes.map(({ action }) => action)).toEqual(["create", "update"])
    expect(await run(both)).toMatchObject(unchanged(2))
  })

  it("gives a managed workload labels, and leaves it what its agent reported", async () => {
    const { engine, run, estate } = await arrange()
    await engine.agents.attach(org, await engine.workload([], "10.0.0.1", { hostname: "a" }))
    const sheet = "host,ip,env\na.example.com,10.0.0.1 10.0.0.7,prod"
    expect(notesOf(await run(sheet))).toEqual(["2 managed"])
    expect(await estate()).toEqual(["a 10.0.0.1 env=prod"])
    expect(await run(sheet)).toMatchObject(unchanged(1))
  })

  it("is joined with the host's row in another file, unless the two disagree", async () => {
    const { run, estate } = await arrange()
    const result = await run(["host,env\na,prod\nb,prod", "fqdn,ip,env\na.example.com,10.0.0.1,\nb.example.com,,dev"], {
      skipProblems: true
    })
    expect(await estate()).toEqual(["a.example.com 10.0.0.1 env=prod"])
    expect(result.problems).toMatchObject([
      { file: "a.csv", row: 3, reason: 'Its env is "prod", but "dev" in row 3 of b.csv' }
    ])
  })
})

describe("rows with problems", () => {
  const sheet = `host,ip,env
    good,10.0.0.1,prod
    copy,10.0.0.2,prod
    copy,10.0.0.2,prod
    twice,10.0.0.3,lost
    TWICE.example.com,10.0.0.3,other
    left,10.0.0.4,lost
    right,10.0.0.4,lost
    thief,10.0.0.100,lost
    failed,10.0.0.5,#N/A
    slipped,10.0.0.6,prod,dev
    Web servers,,
    ,,lost
    long,10.0.0.7,${"x".repeat(256)}`

  it("are each reported, and stop the whole import unless they are to be skipped", async () => {
    const { engine, run, estate, labelValues } = await arrange()
    await engine.workload([], "10.0.0.100", { name: "owner" })
    const refused = await run(sheet)
    expect(refused.outcome).toBe("refused")
    expect(problemsOf(refused)).toEqual([
      ...[4, 5, 6].map((row) => `${row} repeated_row`),
      ...[7, 8, 9].map((row) => `${row} shared_address`),
      ...[10, 11, 12, 13, 14].map((row) => `${row} invalid_value`)
    ])
    expect(refused.problems.slice(3, 6).map(({ reason }) => reason)).toEqual([
      "10.0.0.4 is also in row 8",
      "10.0.0.4 is also in row 7",
      '10.0.0.100 is the address of the workload "owner"'
    ])
    expect([await estate(), await labelValues()]).toEqual([["owner 10.0.0.100"], []])

    expect(await run(sheet, { skipProblems: true })).toMatchObject({ outcome: "applied", problems: refused.problems })
    expect(await estate()).toEqual(["owner 10.0.0.100", "good 10.0.0.1 env=prod", "copy 10.0.0.2 env=prod"])
    expect(await labelValues()).toEqual(["prod"])
  })

  it("do not include hosts that swap addresses, but do include those that wait on a skipped move", async () => {
    const { run, estate } = await arrange()
    await run("host,ip\na,10.0.0.1\nb,10.0.0.2\nc,10.0.0.3")
    await run("host,ip\na,10.0.0.2\nb,10.0.0.1")
    const result = await run("host,ip\nnew,10.0.0.2\na,10.0.0.1\nb,10.0.0.3", { skipProblems: true })
    expect(problemsOf(result)).toEqual([2, 3, 4].map((row) => `${row} shared_address`))
    expect(await estate()).toEqual(["a 10.0.0.2", "b 10.0.0.1", "c 10.0.0.3"])
  })
})
