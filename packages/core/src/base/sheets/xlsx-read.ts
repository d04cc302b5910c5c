/**
 * Reads the cells of an xlsx workbook as text. fflate unpacks it and saxes parses its XML. The libraries that read whole
 * workbooks hold the thread for seconds on a large one, and fill the heap on a tiny one with a cell in its far corner.
 *
 * A workbook's part lists the sheets, and its relationships say which part holds each. A cell holds its own text, a
 * number whose style says how it is shown, or the place of a text in the table that all sheets share.
 */
import type { Paced } from "../runtime/pacing.js"
import { type Attributes, damaged, Package, type XmlVisitor } from "./Package.js"
import { type Allowance, type Row, type Sheet, Unreadable } from "./Sheet.js"
import { type NumberFormat, numberFormatOf, plainNumber } from "./xlsx-numbers.js"

/** What the sheets of a workbook share. */
interface Shared {
  readonly texts: ReadonlyArray<string>
  readonly formats: ReadonlyArray<NumberFormat>
}

interface Relationship {
  readonly id: string
  readonly type: string
  readonly path: string
}

function* relationshipsOf(parts: Package, path: string): Paced<Array<Relationship>> {
  const folder = path.slice(0, path.lastIndexOf("/") + 1)
  const found: Array<Relationship> = []
  yield* parts.visit(`${folder}_rels/${path.slice(folder.length)}.rels`, {
    open: (name, { Id: id = "", Type: type = "", Target: target = "" }) => {
      if (name !== "Relationship") return
      const at = target.startsWith("/") ? target.slice(1) : folder + target
      if (found.push({ id, type: type.slice(type.lastIndexOf("/") + 1), path: at }) > 10_000) throw damaged()
    }
  })
  return found
}

/** A character that XML cannot hold is written as `_x000D_`. */
const unescaped = (text: string): string =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))

/** Gathers the text of a string or of a cell. That may come in runs, beside a formula and a guide to its pronunciation. */
class Content {
  private text = ""
  private isWanted = false
  private isPhonetic = false

  readonly add = (text: string): void => {
    if (this.isWanted) this.text += text
  }

  mark(name: string, isOpen: boolean): void {
    if (name === "rPh") this.isPhonetic = isOpen
    this.isWanted = isOpen && !this.isPhonetic && (name === "t" || name === "v")
  }

  take(): string {
    const { text } = this
    this.text = ""
    return unescaped(text)
  }
}

function* sharedTexts(parts: Package, path: string, allowance: Allowance): Paced<Array<string>> {
  const texts: Array<string> = []
  const content = new Content()
  yield* parts.visit(path, {
    open: (name) => content.mark(name, true),
    text: content.add,
    close: (name) => {
      content.mark(name, false)
      if (name !== "si") return
      allowance.take("cells", 1)
      texts.push(content.take())
    }
  })
  return texts
}

/** Excel allows some 65,000 styles. */
const mostStyles = 100_000

function* cellFormats(parts: Package, path: string, isFrom1904: boolean): Paced<Array<NumberFormat>> {
  const codes = new Map<number, string>()
  const formats: Array<NumberFormat> = []
  let list = ""
  yield* parts.visit(path, {
    open: (name, { numFmtId, formatCode = "" }) => {
      const id = Number(numFmtId)
      if (name === "numFmts" || name === "cellXfs") list = name
      else if (name === "numFmt" && list === "numFmts") codes.set(id, formatCode)
      else if (name === "xf" && list === "cellXfs") formats.push(numberFormatOf(id, codes.get(id), isFrom1904))
      if (codes.size + formats.length > mostStyles) throw damaged()
    },
    close: (name) => void (name === list && (list = ""))
  })
  return formats
}

/** The column and the row of a reference such as `AB12`. Columns count from 0. */
const placeOf = (reference: string): readonly [column: number, row: number] => {
  const [, letters, digits] = /^([A-Z]{1,3})(\d{1,7})$/.exec(reference) ?? []
  if (letters === undefined) throw damaged()
  let column = 0
  for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64
  return [column - 1, Number(digits)]
}

const textOfCell = ({ t: type, s: style }: Attributes, value: string, { texts, formats }: Shared): string => {
  if (value === "") return ""
  if (type === "b") return value === "1" ? "TRUE" : "FALSE"
  if (type === undefined || type === "n") return (formats[Number(style)] ?? plainNumber)(Number(value))
  const text = type === "s" ? texts[Number(value)] : value
  if (text === undefined) throw damaged()
  return text
}

/** The cells of one sheet that are not empty, by their rows' numbers. */
class Grid {
  readonly rows = new Map<number, Array<string>>()
  /** Cells that were merged across rows, as a group's name often is. Only the top one holds the text. */
  readonly merges: Array<{ readonly column: number; readonly top: number; readonly bottom: number }> = []

  constructor(private readonly allowance: Allowance) {}

  put(column: number, row: number, text: string): void {
    if (text === "") return
    const cells = this.rows.get(row) ?? []
    if (cells.length === 0) this.allowance.take("rows", 1)
    this.allowance.take("cells", Math.max(0, column + 1 - cells.length))
    this.allowance.take("characters", text.length)
    while (cells.length < column) cells.push("")
    cells[column] = text
    this.rows.set(row, cells)
  }

  merge(range: string): void {
    const [first = "", last = first] = range.split(":")
    const [[column, top], [, bottom]] = [placeOf(first), placeOf(last)]
    if (bottom <= top) return
    this.allowance.take("cells", bottom - top)
    this.merges.push({ column, top, bottom })
  }
}

const sheetVisitor = (grid: Grid, shared: Shared): XmlVisitor => {
  const content = new Content()
  let [column, row] = [-1, 0]
  let cell: Attributes = {}
  let hasFormula = false
  return {
    open: (name, attributes) => {
      content.mark(name, true)
      // A row or a cell that does not give its place is the next one.
      if (name === "row") [column, row] = [-1, attributes.r === undefined ? row + 1 : placeOf(`A${attributes.r}`)[1]]
      else if (name === "f") hasFormula = true
      else if (name === "mergeCell") grid.merge(attributes.ref ?? "")
      else if (name === "c") {
        column = attributes.r === undefined ? column + 1 : placeOf(attributes.r)[0]
        cell = attributes
        hasFormula = false
        content.take()
      }
    },
    text: content.add,
    close: (name) => {
      content.mark(name, false)
      if (name !== "c") return
      const value = content.take()
      // A program that writes formulas may leave it to the spreadsheet to work them out.
      const isUncalculated = hasFormula && value === "" && cell.t !== "str"
      grid.put(column, row, isUncalculated ? "#N/A" : textOfCell(cell, value, shared))
    }
  }
}

function* rowsOf(parts: Package, path: string, shared: Shared, allowance: Allowance): Paced<Array<Row>> {
  const grid = new Grid(allowance)
  yield* parts.visit(path, sheetVisitor(grid, shared))
  for (const { column, top, bottom } of grid.merges) {
    const text = grid.rows.get(top)?.[column] ?? ""
    for (let row = top + 1; row <= bottom; row++) if (grid.rows.has(row)) grid.put(column, row, text)
    yield
  }
  return Array.from(grid.rows, ([number, cells]) => ({ number, cells }))
}

export const isZip = (bytes: Uint8Array): boolean => [0x50, 0x4b, 3, 4].every((byte, at) => bytes[at] === byte)

export function* xlsxSheets(bytes: Uint8Array, allowance: Allowance): Paced<Array<Sheet>> {
  const parts = new Package(bytes, allowance)
  const roots = parts.has("_rels/.rels") ? yield* relationshipsOf(parts, "") : []
  const workbook = roots.find(({ type }) => type === "officeDocument")?.path
  if (!workbook?.endsWith("workbook.xml")) throw new Unreadable("is a zip file but no xlsx workbook. Save it as xlsx")
  const related = yield* relationshipsOf(parts, workbook)
  const listed: Array<Attributes> = []
  let isFrom1904 = false
  yield* parts.visit(workbook, {
    open: (name, attributes) => {
      if (name === "workbookPr") isFrom1904 = ["1", "true"].includes(attributes.date1904 ?? "")
      if (name !== "sheet") return
      allowance.take("sheets", 1)
      listed.push(attributes)
    }
  })
  const [texts, styles] = ["sharedStrings", "styles"].map((wanted) => related.find(({ type }) => type === wanted))
  const shared = {
    texts: texts && parts.has(texts.path) ? yield* sharedTexts(parts, texts.path, allowance) : [],
    formats: styles && parts.has(styles.path) ? yield* cellFormats(parts, styles.path, isFrom1904) : []
  }
  return listed.flatMap((attributes) => {
    const [, id] = Object.entries(attributes).find(([key]) => key.endsWith(":id")) ?? []
    const part = related.find((relationship) => relationship.id === id)
    if (part === undefined) throw damaged()
    const { name = "", state = "visible" } = attributes
    const rows = (): Paced<Array<Row>> => rowsOf(parts, part.path, shared, allowance)
    return part.type === "worksheet" ? { name: name.slice(0, 255), isHidden: state !== "visible", rows } : []
  })
}
