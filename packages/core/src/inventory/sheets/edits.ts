import { type Array as Arr, Either } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import { sameData } from "../../base/runtime/sameData.js"
import type { View } from "../../records/catalog/View.js"
import { labelsOf } from "../../records/labels.js"
import type { Workload } from "../../records/workloads.js"
import { addressCellOf } from "./address-cells.js"
import { labelField, labelKeyOf, type TextField, textFieldNames, textFields } from "./fields.js"
import { areAlike, foldedName, shortFormOf } from "./HostIndex.js"
import { type Remarks, titleOf } from "./hosts.js"
import { addsAddress, interfacesFrom } from "./interfaces.js"
import { joinedValues } from "./joined.js"
import { noteAt, problemAt, quoted, type RowPlace, type RowProblem, type SheetChange } from "./model.js"
import type { HostRow } from "./rows.js"
import type { Spellings } from "./Spellings.js"
import { cleaned, isErrorValue } from "./text.js"

type Texts = Partial<Record<(typeof textFields)[TextField], string>>

export interface LabelName {
  readonly key: string
  readonly value: string
}

/** What the rows of one host change. */
export interface Edit {
  readonly place: RowPlace
  readonly title: string
  /** Undefined for a workload to create. */
  readonly before: Workload | undefined
  readonly fields: Texts & Partial<Pick<Workload, "interfaces">>
  /** Each takes the place of the workload's label of its key. It may not exist yet. */
  readonly labels: ReadonlyArray<LabelName>
  readonly shown: SheetChange["fields"]
}

type Values = HostRow["values"]

/** What an agent reports of its host. */
const agentsOwn: ReadonlyArray<TextField> = ["hostname", "public_ip", "os_id", "os_detail"]

const isHostname = (text: string): boolean => /^[\w-]+(?:\.[\w-]+)*$/.test(text) && parseAddress(text) === undefined

/** A name that only served to find the workload changes nothing, whatever its form. A full hostname improves a short one. */
const isAsItIs = (field: TextField, text: string, before: Workload, values: Values): boolean => {
  const current = before[textFields[field]] ?? ""
  if (cleaned(current) === text) return true
  if (field !== "hostname" && field !== "name") return false
  const given = foldedName(text)
  if (field === "name") {
    const isKey = values.id === undefined && values.hostname === undefined
    return isKey && [before.name, before.hostname].some((own) => areAlike(foldedName(own), given))
  }
  const own = foldedName(current)
  if (own === given || shortFormOf(own) === given) return true
  if (shortFormOf(given) === own) return before.agent !== null
  return own !== "" && values.id === undefined && values.name === undefined && foldedName(before.name) === given
}

const flawIn = (field: string, text: string): string | undefined => {
  const name = labelKeyOf(field) ?? field
  if (text.includes("\uFFFD"))
    return `Its ${name} ${quoted(text)} is not UTF-8. Save the sheet as "CSV UTF-8" or as xlsx`
  if (isErrorValue(text)) return `Its ${name} is ${text}, the result of a formula that failed`
  return field !== "description" && /\p{Cc}/u.test(text)
    ? `Its ${name} ${quoted(text)} is not one line of text`
    : undefined
}

/** A row that nothing else shows to be a host may be the heading of a section, or a signature. */
const flawOfNew = (values: Values, rows: ReadonlyArray<HostRow>, hasAddress: boolean): string | undefined => {
  const title = titleOf(values)
  if (hasAddress) return undefined
  if (title === "") return "It has no hostname, name or address"
  const isAlone = rows.every(({ filledCells, table }) => filledCells === 1 && table.columns.length > 1)
  return isAlone && !isHostname(title) ? `It holds only ${quoted(title)}, which is not a hostname` : undefined
}

/** An agent that pairs finds its workload by the hostname, so a sheet that has only names gives them as that too. */
const withNames = (values: Values, rows: ReadonlyArray<HostRow>, address: string | null | undefined): Values => {
  const { hostname, name } = values
  if (hostname !== undefined) return values
  if (name === undefined) return { ...values, name: address ?? "" }
  const hasHostnames = rows.some(({ table }) => table.columns.some(({ field }) => field === "hostname"))
  return !hasHostnames && isHostname(name) ? { ...values, hostname: name } : values
}

/** A workload that was named by its address, for want of a name, takes the first one that it is given. */
const withRealName = (values: Values, { hostname, name, interfaces }: Workload): Values =>
  !hostname && values.hostname !== undefined && interfaces.some(({ address }) => address === name)
    ? { name: values.hostname, ...values }
    : values

/** The edit that a host's rows ask for, which is undefined if the workload is already as they say. */
export const editOf = (
  { view, spellings, notes }: { readonly view: View; readonly spellings: Spellings } & Pick<Remarks, "notes">,
  rows: Arr.NonEmptyReadonlyArray<HostRow>,
  before: Workload | undefined
): Either.Either<Edit | undefined, RowProblem> => {
  const place: RowPlace = { file: rows[0].file, sheet: rows[0].sheet, row: rows[0].row }
  const refuse = (reason: string, at = place) => Either.left(problemAt(at, "invalid_value", reason))
  for (const row of rows) if (row.flaw !== undefined) return refuse(row.flaw, row)
  const held = before?.interfaces ?? []
  const read = Either.all([joinedValues(rows), interfacesFrom(rows, held)])
  if (Either.isLeft(read)) return Either.left(read.left)
  const [given, interfaces] = read.right
  const flaw = before ? undefined : flawOfNew(given, rows, interfaces.length > 0)
  if (flaw !== undefined) return refuse(flaw)
  const values = before ? withRealName(given, before) : withNames(given, rows, interfaces[0]?.address)

  const isManaged = Boolean(before?.agent)
  const fields: Texts & { interfaces?: Workload["interfaces"] } = {}
  const labels: Array<LabelName> = []
  const shown: Array<SheetChange["fields"][number]> = []
  let isOverruled = isManaged && addsAddress(held, interfaces)
  for (const field of textFieldNames) {
    const text = values[field]
    if (text === undefined || (before && isAsItIs(field, text, before, values))) continue
    if (isManaged && agentsOwn.includes(field)) isOverruled = true
    else {
      fields[textFields[field]] = text
      shown.push({ field, before: before?.[textFields[field]] || null, after: text })
    }
  }
  if (!isManaged && !sameData(interfaces, held)) {
    fields.interfaces = interfaces
    shown.push({ field: "address", before: addressCellOf(held) || null, after: addressCellOf(interfaces) })
  }
  const own = labelsOf(view, before?.labels ?? [])
  for (const [field, text = ""] of Object.entries(values)) {
    const key = labelKeyOf(field)
    if (key === undefined) continue
    const current = own.find((label) => label.key === key)
    const value = spellings.valueOf(key, text, current)
    if (Either.isLeft(value)) return Either.left(problemAt(place, "ambiguous_match", value.left))
    if (value.right === undefined) continue
    labels.push({ key, value: value.right })
    shown.push({ field: labelField(key), before: current?.value ?? null, after: value.right })
  }
  const [badValue] = shown.flatMap(({ field, after }) => flawIn(field, after) ?? [])
  if (badValue !== undefined) return refuse(badValue)
  if (!before && titleOf(given) === "") notes.push(noteAt(place, "no_name"))
  if (isOverruled) notes.push(noteAt(place, "managed"))
  if (!before && interfaces.length === 0 && values.public_ip === undefined) notes.push(noteAt(place, "no_address"))
  return Either.right(
    shown.length === 0 ? undefined : { place, title: titleOf(before ?? values), before, fields, labels, shown }
  )
}
