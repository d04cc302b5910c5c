import { type ReactNode, useState } from "react"
import { api } from "../api/client.js"
import { allOf, useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { Checkbox, Select, TextField } from "../ui/fields.js"
import { counted } from "../ui/format.js"
import { Card } from "../ui/Page.js"
import { Loaded } from "../ui/states.js"
import { ColumnMap, distinctColumns, type Mapping, withMapping } from "./ColumnMap.js"
import type { SheetReport } from "./SheetChanges.js"

export interface SheetChoices {
  readonly map: ReadonlyArray<Mapping<string>>
  /** The sheets to read. With none, the server chooses. */
  readonly sheets: ReadonlyArray<string>
}

const fieldsWith = (keys: ReadonlyArray<string>): Record<string, string> => ({
  ignore: "Not read",
  hostname: "Hostname",
  name: "Name",
  address: "Address",
  ...Object.fromEntries(keys.map((key) => [`label:${key}`, `Label: ${key}`])),
  interface: "Interface",
  description: "Description",
  os_detail: "Operating system",
  os_id: "OS id",
  public_ip: "Public address",
  data_center: "Data center",
  external_data_set: "External data set",
  external_data_reference: "External reference",
  id: "Workload id",
  status: "Status: off leaves out",
  template: "Template: true leaves out"
})

/** For a file of which the server could make nothing, so that its columns are not known. */
const ByHand = ({
  options,
  onAdd
}: {
  readonly options: Readonly<Record<string, string>>
  readonly onAdd: (mapping: Mapping<string>) => void
}): ReactNode => {
  const [column, setColumn] = useState("")
  const [field, setField] = useState("hostname")
  return (
    <form
      className="filters"
      onSubmit={(event) => {
        event.preventDefault()
        onAdd({ column: column.trim(), field })
        setColumn("")
      }}
    >
      <TextField label="Heading of a column" value={column} onChange={setColumn} />
      <Select label="Read it as" options={options} value={field} onChange={setField} />
      <Button type="submit" isDisabled={column.trim() === ""}>
        Try again with that
      </Button>
    </form>
  )
}

interface Props {
  /** As they were last read. There are none if the files have never been understood. */
  readonly sheets: SheetReport["sheets"]
  readonly value: SheetChoices
  readonly onChange: (choices: SheetChoices) => void
}

export const SheetColumns = ({ sheets, value, onChange }: Props): ReactNode => {
  const dimensions = useRead(["label keys"], ({ signal }) => allOf(api.labelDimensions.list.pages({ signal })))
  const read = sheets.filter(({ not_read_because }) => not_read_because === null)
  const names = [...new Set(sheets.flatMap(({ sheet }) => sheet ?? []))]
  const wanted = value.sheets.length > 0 ? value.sheets : read.flatMap(({ sheet }) => sheet ?? [])
  const choose = (name: string) => (isOn: boolean) => {
    const next = isOn ? [...wanted, name] : wanted.filter((other) => other !== name)
    if (next.length > 0) onChange({ ...value, sheets: next })
  }
  return (
    <Card title="Columns">
      {read.length > 0 && (
        <div className="muted field-change">
          {read.map(({ file, sheet, num_rows, header_row }, index) => (
            <p key={index}>
              {file}
              {sheet !== null && `, ${sheet}`}: {counted(num_rows, "row")} under the header in row {header_row}
            </p>
          ))}
        </div>
      )}
      {names.length > 1 && (
        <div className="row loose" role="group" aria-label="Sheets to read">
          <span className="muted">Sheets to read</span>
          {names.map((name) => (
            <Checkbox key={name} label={name} value={wanted.includes(name)} onChange={choose(name)} />
          ))}
        </div>
      )}
      <Loaded from={dimensions}>
        {(found) => {
          const options = fieldsWith(found.map(({ key }) => key))
          return (
            <>
              {(sheets.length > 0 || value.map.length > 0) && (
                <ColumnMap
                  columns={distinctColumns(read).map(({ heading, field }) => ({ heading, field: field ?? "ignore" }))}
                  options={options}
                  map={value.map}
                  onChange={(map) => onChange({ ...value, map })}
                />
              )}
              {sheets.length === 0 && (
                <ByHand
                  options={options}
                  onAdd={(added) => onChange({ ...value, map: withMapping(value.map, added) })}
                />
              )}
            </>
          )
        }}
      </Loaded>
    </Card>
  )
}
