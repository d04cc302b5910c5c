import { FastCheck as fc } from "effect"
import { strToU8, zipSync } from "fflate"
import { describe, expect, it } from "vitest"
import { atOnce } from "../../../src/base/runtime/pacing.js"
import { asText, fromText } from "../../../src/base/sheets/cell-text.js"
import { csvSheet, writeCsv } from "../../../src/base/sheets/csv.js"
import { Allowance, sheetLimits } from "../../../src/base/sheets/Sheet.js"
import { xlsxSheets } from "../../../src/base/sheets/xlsx-read.js"
import { writeXlsx } from "../../../src/base/sheets/xlsx-write.js"
import { textRows, workbook } from "./workbooks.js"

const csvRows = (content, allowance = new Allowance()) => {
  const bytes = typeof content === "string" ? strToU8(content) : content
  return atOnce(csvSheet(bytes, (cells) => Number(cells.includes("host")), allowance).rows())
}
const xlsxRows = (bytes, allowance = new Allowance()) => atOnce(atOnce(xlsxSheets(bytes, allowance))[0].rows())
const cellsOf = (rows) => rows.map(({ cells }) => cells)
const stepsOf = (work) => [...work].length

describe("a CSV file", () => {
  it.each([",", ";", "\t", "|"])("may be parted by %j under a title, and its rows keep their numbers", (mark) => {
    const text = `\uFEFFHosts, "all" of them; 2025\r\n\r\nhost${mark}note\r\na${mark}"x${mark}\r\ny"\r\n${mark}\r\n\r\nb${mark}é`
    expect(csvRows(text)).toEqual([
      { number: 3, cells: ["host", "note"] },
      { number: 4, cells: ["a", `x${mark}\ny`] },
      { number: 7, cells: ["b", "é"] }
    ])
  })

  it.each([
    ['title\nhost,note\na,x\n\nb,"open\nc,y\n', /stray quote in row 5/],
    ['host,note\na,"open\nb,"x"\n', /stray quote in row 2/],
    [new Uint8Array([0xd0, 0xcf, 0x11, 0xe0, 0, 0]), /neither text nor an xlsx/],
    [`host\n${",".repeat(1_100_000)}`, /row of over a million characters/]
  ])("is refused with the cause (%#)", (content, message) => {
    expect(() => csvRows(content)).toThrow(message)
  })

  it("keeps a character whole wherever a piece ends", () => {
    for (const lead of ["", "x"]) {
      const cell = lead + "😀".repeat(10_000)
      expect(cellsOf(csvRows(`host\n${cell}`))[1]).toEqual([cell])
    }
  })

  it("is read in many steps, and only up to the limit", () => {
    const text = `host\n${"some-host-name\n".repeat(5000)}`
    expect(stepsOf(csvSheet(strToU8(text), () => 1, new Allowance()).rows())).toBeGreaterThan(20)
    const allowance = new Allowance()
    allowance.take("rows", sheetLimits.rows - 5000)
    expect(() => csvRows(text, allowance)).toThrow(/limit of 250,000 rows/)
  })
})

describe("an xlsx file", () => {
  it("gives numbers, dates and formulas as their author saw them", () => {
    const styles = `<numFmts><numFmt numFmtId="164" formatCode="000"/><numFmt numFmtId="165" formatCode="dd.mm.yyyy hh:mm"/>
      <numFmt numFmtId="166" formatCode="0 &quot;days&quot;"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/></cellXfs>`
    const strings = `<si><r><t>we</t></r><r><t>b &amp; db</t></r><rPh><t>ウェブ</t></rPh></si>`
    const sheet = `<sheetData><row r="3"><c r="B3"><v>1.1000000000000001</v></c><c s="1"><v>45747</v></c><c s="2"><v>7</v></c>
      <c s="3"><v>45747.5</v></c><c s="4"><v>3</v></c><c t="b"><v>1</v></c><c t="s"><v>0</v></c>
      <c t="str"><f>A1</f><v>made</v></c><c t="e"><v>#REF!</v></c><c><f>A1</f></c></row></sheetData>`
    expect(xlsxRows(workbook({ sheet }, { styles, strings }))).toEqual([
      {
        number: 3,
        cells: ["", "1.1", "2025-03-31", "007", "2025-03-31 12:00:00", "3", "TRUE", "web & db", "made", "#REF!", "#N/A"]
      }
    ])
    const properties = '<workbookPr date1904="1"/>'
    expect(cellsOf(xlsxRows(workbook({ sheet }, { styles, strings, properties })))[0][2]).toBe("2029-04-01")
  })

  it("gives the text of merged cells to each of their rows", () => {
    const sheet = `${textRows([
      ["shop", "a"],
      ["", "b"],
      ["", "c"]
    ])}<mergeCells><mergeCell ref="A1:A2"/></mergeCells>`
    expect(cellsOf(xlsxRows(workbook({ sheet })))).toEqual([
      ["shop", "a"],
      ["shop", "b"],
      ["", "c"]
    ])
  })

  it("costs no more for a cell in its last row", () => {
    const sheet = '<sheetData><row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    expect(xlsxRows(workbook({ sheet })).map(({ number, cells }) => [number, cells.length])).toEqual([
      [1_048_576, 16_384]
    ])
  })

  it("is refused unread if it would unpack hugely, and as soon as it outgrows what it stated", () => {
    const bomb = workbook({ sheet: " ".repeat(20_000_000) })
    const sheetOf = (bytes) => atOnce(xlsxSheets(bytes, new Allowance()))[0].rows()
    expect(() => sheetOf(bomb).next()).toThrow(/unpacks to over 200 times its size/)

    const lying = Buffer.from(bomb)
    lying.writeUInt32LE(1000, lying.lastIndexOf("xl/worksheets/0.xml") - 22)
    expect(() => sheetOf(lying).next()).toThrow(/damaged/)
  })

  it("counts a shared text for each cell that shows it", () => {
    const sheet = `<sheetData><row>${'<c t="s"><v>0</v></c>'.repeat(7000)}</row></sheetData>`
    const strings = `<si><t>${"x".repeat(30_000)}</t></si>`
    expect(() => xlsxRows(workbook({ sheet }, { strings }))).toThrow(/limit of 200,000,000 characters/)
  })

  it.each([
    [workbook({ sheet: "" }).slice(0, 400), /damaged/],
    [workbook({ sheet: "<sheetData>" }), /damaged/],
    [workbook({ sheet: "<a>".repeat(100) + "</a>".repeat(100) }), /damaged/],
    [workbook({ sheet: textRows([["&undefined;"]]) }), /damaged/],
    [zipSync({ "content.xml": strToU8("<ods/>") }), /zip file but no xlsx/]
  ])("is refused with the cause (%#)", (bytes, message) => {
    expect(() => xlsxRows(bytes)).toThrow(message)
  })
})

describe("a cell that is written", () => {
  it.each(["=1+1", "+A1", "-x", "@SUM(A1)", " =1", "007", "1e5", "1.10", "3-4", "TRUE"])(
    "stays text in CSV: %s",
    (text) => {
      expect(asText(text)).toBe(`'${text}`)
    }
  )

  it("is guarded wherever a spreadsheet may start another, and is otherwise left alone", () => {
    expect(["a;=b", "web-1", "10.0.0.1", "2025", "it's"].map(asText)).toEqual([
      "a;'=b",
      "web-1",
      "10.0.0.1",
      "2025",
      "it's"
    ])
    expect(fromText('="007"')).toBe("007")
  })

  it("is read back as it was", () => {
    const piece = fc.constantFrom(..."'=-@;,\t\n \"07e.x<&😀\u0001", "_x000D_", "true")
    const cell = fc.array(piece, { minLength: 1, maxLength: 6 }).map((pieces) => pieces.join(""))
    const check = (cells) => {
      const rows = [["host", "b"], ...cells.map((text) => ["x", text])]
      expect(cellsOf(xlsxRows(Buffer.concat(atOnce(writeXlsx("Sheet", rows)))))).toEqual(rows)
      expect(cellsOf(csvRows(Buffer.concat(atOnce(writeCsv(rows)))))).toEqual(rows)
    }
    fc.assert(fc.property(fc.array(cell, { minLength: 100, maxLength: 200 }), check), { seed: 1, numRuns: 15 })
  })
})
