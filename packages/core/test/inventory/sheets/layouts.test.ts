import { describe, expect, it } from "vitest"
import { textRows, workbook } from "../../base/sheets/workbooks.js"
import { org, refusal } from "../../fixtures.js"
import { arrange, notesOf, problemsOf, unchanged, unreadOf } from "./support.js"

const vInfo = `VM,Powerstate,Template,DNS Name,Primary IP Address,Host,Environment
  Mail,poweredOn,False,mail.example.com,10.0.0.1,esx1,prod
  build,,False,localhost.localdomain,,esx1,dev
  golden,poweredOn,True,,,esx1,
  old,poweredOff,False,,10.0.0.1,esx2,prod`
const vNetwork = `VM,Powerstate,Template,NIC label,IPv4 Address,IPv6 Address
  Mail,poweredOn,,Network adapter 1,10.0.0.1,"fd00::1, fe80::1"
  Mail,poweredOn,,Network adapter 2,10.0.1.1,
  build,,,Network adapter 1,10.0.0.2,fe80::1
  golden,,,Network adapter 1,10.0.0.2,
  old,poweredOff,,Network adapter 1,,`
const asXml = (csv) =>
  textRows(
    csv.split("\n").map((line) =>
      line
        .trim()
        .replaceAll('"', "")
        .split(/,(?! )/)
    )
  )

describe("the layout of a sheet", () => {
  it("may be a person's own, with a title, semicolons, empty rows, a total and the header again", async () => {
    const { run, estate } = await arrange()
    const result = await run(`Servers, as of March;;;

      HOST NAME;IP Address;Application;Environment (prod or dev);Owner
      web-1;10.0.0.1/24;Shop;prod;Ann
      ;;;;
      HOST NAME;IP Address;Application;Environment (prod or dev);Owner
      db-1;"10.0.0.2, 10.0.0.3";Shop;N/A;Bo
      printer;DHCP;-;;
      Total;3;;;`)
    expect(await estate()).toEqual([
      "web-1 10.0.0.1/24 app=Shop env=prod",
      "db-1 10.0.0.2 10.0.0.3 app=Shop",
      "printer"
    ])
    expect(result.sheets).toMatchObject([{ headerRow: 3, numRows: 5 }])
    expect(unreadOf(result.sheets[0])).toEqual(["Owner"])
    expect(notesOf(result)).toEqual(["6 not_a_host", "8 no_address", "9 not_a_host"])
  })

  it("may group its columns, number its addresses, and run on in empty cells", async () => {
    const { run, estate } = await arrange()
    const lines = ["Server,,,Application", "Host,IP 1,IP 2,App", "server,10.0.0.1,10.0.1.1,app"]
    await run(lines.map((line) => line + ",".repeat(16_000)).join("\n"))
    expect(await estate()).toEqual(["server 10.0.0.1 10.0.1.1 app=app"])
  })

  it("may be in UTF-16, and a byte that is no text is a problem only in a cell that is read", async () => {
    const { run, estate } = await arrange()
    const sheet = "host\tloc\towner\na\tBern\tZoë\nb\tZürich\tAnn"
    expect((await run(Buffer.from(sheet, "latin1"))).problems).toMatchObject([
      { row: 3, reason: expect.stringMatching(/not UTF-8/) }
    ])
    await run(Buffer.from(`\uFEFF${sheet}`, "utf16le"))
    expect(await estate()).toEqual(["a loc=Bern", "b loc=Zürich"])
  })

  it("may be workloader's", async () => {
    const { run, all } = await arrange()
    await run(`hostname,name,interfaces,description,role,app,env,loc,external_data_set,external_data_reference
      ,Core switch,eth0:10.0.0.1;eth1:10.0.1.1/24,Rack 4,net,core,prod,ams,cmdb,7`)
    expect(await all()).toMatchObject([
      {
        hostname: null,
        name: "Core switch",
        description: "Rack 4",
        externalDataReference: "7",
        interfaces: [{ name: "eth0" }, { name: "eth1", address: "10.0.1.1", cidrBlock: 24 }],
        labels: { length: 4 }
      }
    ])
  })

  it("may be NetBox's, whose site is the location and whose address is only the primary one", async () => {
    const { run, estate } = await arrange()
    const sheet = `Name,Status,Tenant,Site,Location,Rack,Role,IP Address,ID,IPv4 Address,Interfaces
      fw,Active,,Oslo,Room 2,,Firewall,10.10.2.2/24,1,10.10.2.2/24,4`
    expect(unreadOf((await run(sheet)).sheets[0])).toEqual(["Tenant", "Location", "Rack", "ID", "Interfaces"])
    await run("hostname,ip\nfw,10.10.2.2 10.10.3.2")
    expect(await run(sheet)).toMatchObject(unchanged(1))
    expect(await estate()).toEqual(["fw 10.10.2.2/24 10.10.3.2 loc=Oslo role=Firewall"])
  })

  it("may be ServiceNow's, with no addresses", async () => {
    const { run, estate } = await arrange()
    const result = await run(`"name","location","short_description","operational_status","u_environment"
      "sap01","1 Main St, Leeds","","Operational","Production"
      "sap00","","","Retired","Production"`)
    expect(await estate()).toEqual(["sap01 env=Production loc=1 Main St, Leeds"])
    expect(notesOf(result)).toEqual(["2 no_address", "3 retired"])
  })

  it.each([
    ["two CSV files", [vNetwork, vInfo]],
    ["a workbook", workbook({ vInfo: asXml(vInfo), vHost: asXml("Host\nesx1"), vNetwork: asXml(vNetwork) })]
  ])("may be that of RVTools as %s, less templates and VMs that are off", async (_, files) => {
    const { run, estate, all } = await arrange()
    const { notes } = await run(files)
    expect((await estate()).sort()).toEqual([
      "build 10.0.0.2 fe80::1 env=dev",
      "mail.example.com 10.0.0.1 fd00::1 fe80::1 10.0.1.1 env=prod"
    ])
    const { interfaces } = (await all()).find(({ name }) => name === "Mail")
    expect(interfaces.map(({ name }) => name.at(-1))).toEqual(["1", "1", "1", "2"])
    expect(notes.map(({ cause }) => cause)).toEqual(["template", "powered_off", "template", "powered_off"])
    expect(await run(files)).toMatchObject(unchanged(2))
    expect(await run(vInfo)).toMatchObject(unchanged(2))
  })

  it("says which sheets of a workbook it does not read, and reads those that are asked for", async () => {
    const { run, estate } = await arrange()
    const sheets = { Notes: asXml("Read me"), Live: textRows([["host"], ["a", "", "x"]]), Old: asXml("host\nb") }
    const file = workbook(sheets, { hidden: "Old" })
    const result = await run(file)
    expect(result.sheets.map(({ notReadBecause }) => notReadBecause)).toEqual([
      expect.stringMatching(/no column/),
      null,
      "it is hidden"
    ])
    expect(unreadOf(result.sheets[1])).toEqual(["Column C"])
    await run(file, { sheets: ["old"] })
    expect(await estate()).toEqual(["a", "b"])
    expect((await refusal(run(file, { sheets: ["New"] }))).message).toMatch(
      /"New", but the sheets are: "Notes", "Live"/
    )
  })

  it("is settled by a map, which outweighs the headings", async () => {
    const { engine, run, estate } = await arrange()
    await engine.labelDimensions.create(org, { key: "os", displayName: "System" })
    const map = Object.entries({
      rechner: "hostname",
      Adresse: "address",
      Stufe: "env",
      Environment: "ignore",
      Status: "ignore"
    })
    await run("Rechner;Adresse;Stufe;Environment;OS;Status\nr1;10.0.0.1;test;Keller;linux;Offline", {
      map: map.map(([column, field]) => ({ column, field }))
    })
    expect(await estate()).toEqual(["r1 10.0.0.1 env=test os=linux"])
  })

  it.each([
    ["", [], /a.csv is empty/],
    ["Rechner;Adresse\nr1;10.0.0.1", [], /a.csv has no header .* Row 1 has "Rechner", "Adresse"/],
    ["web-1,10.0.0.1", [], /has no header/],
    ["host,app,env\na,shop,prod\n\nhost,env,app,role\nb,prod,shop,db", [], /header in row 1, and another in row 4/],
    ["host,env,Env\na,b,c", [], /two columns for label:env, "env" and "Env"/],
    ["host,Stage\na,b", [{ column: "Stag", field: "env" }], /column "Stag", but the columns are: "host", "Stage"/],
    ["host,Stage\na,b", [{ column: "Stage", field: "stage" }], /field "stage", which is none of: .*hostname.*env/]
  ])("is refused with the cause where it is not understood: %j", async (sheet, map, message) => {
    const { run } = await arrange()
    expect((await refusal(run(sheet, { map }))).message).toMatch(message)
  })
})

describe("a cell of addresses", () => {
  it.each([
    ["10.10.2.2/24", ["eth0 10.10.2.2 24"]],
    ["10.0.0.1 / 10.0.0.2\n10.0.0.3|10.0.0.1", ["eth0 10.0.0.1 null", "eth0 10.0.0.2 null", "eth0 10.0.0.3 null"]],
    ["10.0.0.1 255.255.255.0; 10.0.1.1 / 255.255.254.0", ["eth0 10.0.0.1 24", "eth0 10.0.1.1 23"]],
    ["eth0:1:10.0.0.1, Local Area 2: 10.0.0.2", ["eth0:1 10.0.0.1 null", "Local Area 2 10.0.0.2 null"]],
    [
      "fd00::1/64 en1:fd00::2 e0:[fd00::3] fe80::1%12",
      ["eth0 fd00::1 64", "en1 fd00::2 null", "e0 fd00::3 null", "eth0 fe80::1 null"]
    ]
  ])("is read: %j", async (cell, expected) => {
    const { run, all } = await arrange()
    await run(`host,ip\na,"${cell}"`)
    expect(
      (await all())[0].interfaces.map(({ name, address, cidrBlock }) => `${name} ${address} ${cidrBlock}`)
    ).toEqual(expected)
  })

  it("is a problem of its row if it is no host's address", async () => {
    const { run } = await arrange()
    const cells = [
      "10.0.0.256",
      "010.0.0.1",
      "10.0.0.1/33",
      "10.0.0.0/24",
      "10.0.0.1-9",
      "10100100100",
      "2001:db8::1::2",
      "10.0.0.1:22",
      "see 10.0.0.1"
    ]
    const result = await run(`host,ip\n${cells.map((cell, at) => `h${at},${cell}`).join("\n")}`)
    expect(problemsOf(result)).toEqual(cells.map((_, at) => `${at + 2} invalid_value`))
  })
})
