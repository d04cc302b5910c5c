import { describe, expect, it } from "vitest"
import { importLimits } from "../../src/traffic/imports/model.js"
import { org } from "../fixtures.js"
import { database, startEstate, x, y, z } from "./estate.js"

const at = (time) => `2025-01-01T${time}:00Z`

/** The address x is old's until 02:20, and new's from 02:30. */
const handedOver = async () => {
  const estate = await startEstate()
  const old = await estate.add("old", "web", x)
  await estate.advance("140 minutes")
  await estate.move(old, y)
  await estate.advance("10 minutes")
  await estate.add("new", "mail", x)
  await estate.advance("1 hours")
  return { ...estate, old }
}

const waysIn = {
  "an import": ({ engine }, text) => engine.flowImports.importLogs(org, { logs: [{ name: "a.csv", text }] }),
  "an upload": ({ engine }, text) => engine.flows.uploadCsv(org, text)
}

describe.each(Object.entries(waysIn))("%s", (_, send) => {
  it.each([
    ["rows", "time,src_ip,dst_ip,port,proto", `${x},${database},123,udp`],
    ["one pair of ports", "time,src_ip,sport,dst_ip,dport,proto", `${x},123,${database},123,udp`]
  ])("gives each holder its own part of the hour of a handover: %s", async (_, header, row) => {
    const estate = await handedOver()
    await send(estate, [header, ...["02:19", "02:25", "02:30"].map((time) => `${at(time)},${row}`)].join("\n"))
    expect(await estate.sources()).toEqual([`${x} 123 ×1`, "new 123 ×1", "old 123 ×1"])
  })

  it("gives the holders of a row that spans a handover only their own sightings", async () => {
    const estate = await handedOver()
    const header = "Source IP,Destination IP,Port,Protocol,Num Flows,Bytes In,First Detected,Last Detected"
    const row = (port, count, bytes) => `${x},${database},${port},TCP,${count},${bytes},${at("00:10")},${at("03:00")}`
    await send(estate, [header, row(1, 900, 7000), row(2, 2, 0), row(3, 1, 0)].join("\n"))
    expect(await estate.sources()).toEqual([
      ...[`${x} 1 ×898`, `${x} 3 ×1`],
      ...["new", "old"].flatMap((name) => [`${name} 1 ×1`, `${name} 2 ×1`, `${name} 3 ×0`])
    ])
    for (const [role, time] of Object.entries({ web: "00:10", mail: "03:00" })) {
      const seconds = Date.parse(at(time)) / 1000
      const own = { firstSeconds: seconds, lastSeconds: seconds, bytesIn: 0 }
      expect(await estate.rows({}, estate.scoped(role))).toMatchObject([own, own, own])
    }
  })

  it("gives a dated row to the host that it names, whoever had that host's address then", async () => {
    const estate = await handedOver()
    const rows = [`new,db,1`, `${x},db,1`, `old,db,2`, `db,new,3`].map((ends) => `${at("01:00")},${ends},tcp`)
    await send(estate, ["time,src,dst,port,proto", ...rows].join("\n"))
    expect(await estate.sources()).toEqual(["db 3 ×1", "new 1 ×1", "old 1 ×1", "old 2 ×1"])
    expect((await estate.rows({}, estate.scoped("mail"))).map(({ port }) => port).sort()).toEqual([1, 3])
  })

  it("leaves a named row with an earlier holder of that name, and opens no past to a scoped user's claim", async () => {
    const estate = await handedOver()
    await estate.advance("1 days", { step: "1 days" })
    await estate.remove(estate.old)
    await estate.add("old", "mail", y)
    await estate.add("mine", "mail", z, estate.scoped("mail"))
    await send(estate, `time,src,dst,port,proto\n${at("03:00")},old,db,1,tcp\n${at("03:00")},mine,db,2,tcp`)
    expect(await estate.sources()).toEqual(["mine 2 ×1", "old 1 ×1"])
    expect(await estate.sources({}, estate.scoped("mail"))).toEqual([])
  })

  it("gives a rebuilt host only its own part of the hour's named rows", async () => {
    const estate = await startEstate()
    const before = await estate.add("app", "web", x)
    await estate.advance("2 days", { step: "1 days" })
    await estate.advance("140 minutes")
    await estate.remove(before)
    await estate.advance("10 minutes")
    await estate.add("app", "mail", x)
    await estate.advance("1 hours")
    const rows = ["02:10", "02:11", "02:40"].map((time) => `2025-01-03T${time}:00Z,app,db,1,tcp`)
    await send(estate, ["time,src,dst,port,proto", ...rows].join("\n"))
    expect(await estate.sources({}, estate.scoped("mail"))).toEqual(["app 1 ×1"])
    expect(await estate.sources({}, estate.scoped("web"))).toEqual(["app 1 ×2"])
  })

  it("counts a named host's connection once, though its address changed hands meanwhile", async () => {
    const estate = await handedOver()
    const rows = ["02:19", "02:31"].map((time) => `${at(time)},new,50000,db,5432,tcp`)
    await send(estate, ["time,src,sport,dst,dport,proto", ...rows].join("\n"))
    expect(await estate.sources()).toEqual(["new 5432 ×1"])
  })

  it("gives no rows to a workload that is named after the first part of another's hostname", async () => {
    const estate = await startEstate()
    const interfaces = [{ name: "eth0", address: x }]
    await estate.engine.workloads.create(org, { name: "Payroll server", hostname: "payroll.example.com", interfaces })
    await estate.add("payroll", "mail", y)
    await send(estate, "src,dst,port,proto\npayroll,db,1,tcp\npayroll.example.com,db,2,tcp")
    expect(await estate.sources()).toEqual(["Payroll server 2 ×1"])
  })

  it("gives a named row to its host within the time of another's mistake", async () => {
    const estate = await startEstate()
    const typo = await estate.add("typo", "web", x)
    await estate.advance("10 minutes")
    await estate.move(typo, y)
    await estate.advance("10 minutes")
    await estate.add("real", "mail", x)
    await send(estate, `time,src,dst,port,proto\n${at("00:05")},real,db,1,tcp`)
    expect(await estate.sources()).toEqual(["real 1 ×1"])
  })

  it("takes a named host at an address that is its own, and skips one that holds none", async () => {
    const estate = await startEstate()
    const interfaces = [x, y].map((address, index) => ({ name: `eth${index}`, address }))
    await estate.add("first", "web", x)
    await estate.add("second", "web", x)
    await estate.engine.workloads.create(org, { name: "third", interfaces })
    await send(estate, "src,dst,port,proto\nsecond,db,1,tcp\nthird,db,2,tcp")
    expect(await estate.sources()).toEqual(["third 2 ×1"])
  })
})

describe("a report", () => {
  const flow = (src, rest = {}) => ({ src, dst: { ip: database }, service: { proto: 6, port: 1 }, ...rest })

  it("of a peer's agent is divided at a handover too", async () => {
    const { report, sources } = await handedOver()
    const timestamp_range = { first_detected: at("02:19"), last_detected: at("02:31") }
    await report("db", { flows: [flow({ ip: x }, { num_connections: 5, timestamp_range })] })
    expect(await sources()).toEqual([`${x} 1 ×3`, "new 1 ×1", "old 1 ×1"])
  })

  it("cannot name a host that is not at its address, and an agent's none at all", async () => {
    const { engine, report, sources } = await handedOver()
    const { refused } = await engine.flows.upload(org, [flow({ ip: x, name: "old" })])
    expect(refused[0].error.message).toBe("src.name must be that of the one workload at the address")
    const { body } = await report("db", { flows: [flow({ ip: x, name: "new" })] })
    expect(body.failures[0].message).toBe("src.name is not for an agent to give")
    expect(await sources()).toEqual([])
  })
})

describe("an import", () => {
  it("knows the handovers of more addresses than one page holds", async () => {
    const { engine, add, move, advance, sources } = await startEstate()
    const interfaces = Array.from({ length: importLimits.handoversAtOnce }, (_, n) => ({
      name: `eth${n}`,
      address: `10.9.${n >> 8}.${n & 255}`
    }))
    for (let from = 0; from < interfaces.length; from += 200) {
      const { id } = await engine.workloads.create(org, {
        name: "many",
        interfaces: interfaces.slice(from, from + 200)
      })
      await engine.workloads.delete(org, id)
    }
    const old = await add("old", "web", x)
    await advance("140 minutes")
    await move(old, y)
    const rows = ["02:10", "02:11", "02:21"].map((time) => `${at(time)},${x},${database},1,tcp`)
    await waysIn["an import"]({ engine }, ["time,src,dst,port,proto", ...rows].join("\n"))
    expect(await sources()).toEqual([`${x} 1 ×1`, "old 1 ×2"])
  })
})
