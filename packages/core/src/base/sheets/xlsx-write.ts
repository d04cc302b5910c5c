import { Zip, ZipDeflate } from "fflate/browser"
import type { Paced } from "../runtime/pacing.js"
import { columnLetters } from "./Sheet.js"

/** A spreadsheet cuts a longer cell short. */
export const longestXlsxCell = 32_767

const schemas = "http://schemas.openxmlformats.org"
const main = `xmlns="${schemas}/spreadsheetml/2006/main"`
const relation = `${schemas}/officeDocument/2006/relationships`
const spreadsheet = "application/vnd.openxmlformats-officedocument.spreadsheetml"

const relationships = (...targets: ReadonlyArray<readonly [type: string, path: string]>): string => {
  const items = targets.map(
    ([type, path]) => `<Relationship Id="${type}" Type="${relation}/${type}" Target="${path}"/>`
  )
  return `<Relationships xmlns="${schemas}/package/2006/relationships">${items.join("")}</Relationships>`
}

/** XML cannot hold a control character, and a reader turns a carriage return into a line feed. */
const escaped = (text: string): string =>
  text
    .replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`)
    .replace(
      /_(?=x[\da-f]{4})|(?![\t\n])[\p{Cc}\uFFFE\uFFFF]/giu,
      (mark) => `_x${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`
    )

/** Style 1 is the format "Text", in which a cell stays text even when it is edited. Style 2 is that in bold. */
const fixedParts = (sheetName: string): Readonly<Record<string, string>> => ({
  "[Content_Types].xml": `<Types xmlns="${schemas}/package/2006/content-types">
    <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
    <Default Extension="xml" ContentType="application/xml"/>
    <Override PartName="/xl/workbook.xml" ContentType="${spreadsheet}.sheet.main+xml"/>
    <Override PartName="/xl/styles.xml" ContentType="${spreadsheet}.styles+xml"/>
    <Override PartName="/xl/worksheets/sheet1.xml" ContentType="${spreadsheet}.worksheet+xml"/></Types>`,
  "_rels/.rels": relationships(["officeDocument", "xl/workbook.xml"]),
  "xl/workbook.xml": `<workbook ${main} xmlns:r="${relation}">
    <sheets><sheet name="${escaped(sheetName)}" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
  "xl/_rels/workbook.xml.rels": relationships(["worksheet", "worksheets/sheet1.xml"], ["styles", "styles.xml"]),
  "xl/styles.xml": `<styleSheet ${main}>
    <fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
    <fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
    <borders><border/></borders>
    <cellStyleXfs><xf/></cellStyleXfs>
    <cellXfs><xf/><xf numFmtId="49" applyNumberFormat="1"/>
    <xf numFmtId="49" fontId="1" applyNumberFormat="1" applyFont="1"/></cellXfs>
    <cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
})

const rowXml = (cells: ReadonlyArray<string>, number: number): string => {
  const xml = cells.map((text, column) =>
    text === ""
      ? ""
      : `<c r="${columnLetters(column)}${number}" s="${number === 1 ? 2 : 1}" t="inlineStr">` +
        `<is><t xml:space="preserve">${escaped(text)}</t></is></c>`
  )
  return `<row r="${number}">${xml.join("")}</row>`
}

function* sheetXml(rows: Iterable<ReadonlyArray<string>>): Generator<string> {
  let xml = `<worksheet ${main}>
    <sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" state="frozen"/></sheetView></sheetViews>
    <cols><col min="1" max="64" width="24" style="1" customWidth="1"/></cols><sheetData>`
  let number = 0
  for (const cells of rows) {
    xml += rowXml(cells, ++number)
    if (xml.length < 32_768) continue
    yield xml
    xml = ""
  }
  yield `${xml}</sheetData></worksheet>`
}

/** Writes a workbook of one sheet, whose first row is a header and whose every cell is text. */
export function* writeXlsx(sheetName: string, rows: Iterable<ReadonlyArray<string>>): Paced<Array<Uint8Array>> {
  const encoder = new TextEncoder()
  const chunks: Array<Uint8Array> = []
  const zip = new Zip((error, chunk) => {
    if (error !== null) throw error
    chunks.push(chunk)
  })
  function* add(path: string, pieces: Iterable<string>): Paced<void> {
    // With a fixed date, the same rows make the same bytes.
    const part = Object.assign(new ZipDeflate(path, { level: 3 }), { mtime: new Date(2000, 0, 1) })
    zip.add(part)
    part.push(encoder.encode('<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'))
    for (const piece of pieces) {
      part.push(encoder.encode(piece))
      yield
    }
    part.push(new Uint8Array(), true)
  }
  for (const [path, xml] of Object.entries(fixedParts(sheetName))) yield* add(path, [xml])
  yield* add("xl/worksheets/sheet1.xml", sheetXml(rows))
  zip.end()
  return chunks
}
