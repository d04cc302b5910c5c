import { Record } from "effect"
import type { Workload } from "../../records/workloads.js"

/** The fields that are one cell of text, by their names in a sheet. */
export const textFields = {
  hostname: "hostname",
  name: "name",
  public_ip: "publicIp",
  description: "description",
  os_id: "osId",
  os_detail: "osDetail",
  data_center: "dataCenter",
  external_data_set: "externalDataSet",
  external_data_reference: "externalDataReference"
} as const satisfies Record<string, keyof Workload>

export type TextField = keyof typeof textFields
export const textFieldNames: ReadonlyArray<TextField> = Record.keys(textFields)

export type LabelField = `label:${string}`

/** What a column can be read as. `interface` names the row's addresses, and the last two can leave a row out. */
export type Field = TextField | LabelField | "id" | "address" | "interface" | "status" | "template"

export const labelField = (key: string): LabelField => `label:${key}`

export const labelKeyOf = (field: string): string | undefined =>
  field.startsWith("label:") ? field.slice("label:".length) : undefined
