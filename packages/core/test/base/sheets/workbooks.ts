import { strToU8, zipSync } from "fflate"

const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
const relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
const related = (...parts) =>
  `<Relationships>${parts.map(([type, path], at) => `<Relationship Id="r${at}" Type="${relation}/${type}" Target="${path}"/>`).join("")}</Relationships>`

/** The XML of rows whose cells are all text, and give no place of their own. */
export const textRows = (rows: Array<Array<string>>) =>
  `<sheetData>${rows.map((row) => `<row>${row.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join("")}</row>`).join("")}</sheetData>`

/** An xlsx file. Each sheet is the XML within its `worksheet`. */
export const workbook = (
  sheets: Record<string, string>,
  { strings = "", styles = "", properties = "", hidden = "" } = {}
) => {
  const names = Object.keys(sheets)
  const listed = names.map(
    (name, at) => `<sheet name="${name}" r:id="r${at}"${name === hidden ? ' state="hidden"' : ""}/>`
  )
  const parts = {
    "_rels/.rels": related(["officeDocument", "xl/workbook.xml"]),
    "xl/workbook.xml": `<workbook ${main} xmlns:r="${relation}">${properties}<sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": related(
      ...names.map((_, at) => ["worksheet", `worksheets/${at}.xml`]),
      ["sharedStrings", "/xl/strings.xml"],
      ["styles", "styles.xml"]
    ),
    ...Object.fromEntries(
      names.map((name, at) => [`xl/worksheets/${at}.xml`, `<worksheet ${main}>${sheets[name]}</worksheet>`])
    ),
    "xl/strings.xml": `<sst ${main}>${strings}</sst>`,
    "xl/styles.xml": `<styleSheet ${main}>${styles}</styleSheet>`
  }
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])))
}
