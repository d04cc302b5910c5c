import type { ReactNode } from "react"
import { api, type Body, idOf } from "../../api/client.js"
import { TextField } from "../../ui/fields.js"
import { Pill } from "../../ui/marks.js"
import { isAddress } from "../addresses.js"
import type { Editable } from "../editing/Editable.js"
import { ListScreen } from "../editing/ListScreen.js"
import {
  blankNaming,
  DescriptionField,
  NameField,
  type Naming,
  namingBody,
  namingLabels,
  namingOf,
  Some
} from "../editing/parts.js"
import { boundsOf, domains, type IpList, ranges, readLines, writeLines } from "./ip-lines.js"

type Values = Naming & { readonly ip_ranges: string; readonly fqdns: string }

const anyAddressId = "1"
const labels = { ...namingLabels, ip_ranges: "Addresses", fqdns: "Domain names" }

const Summary = ({ record, isWhole }: { readonly record: IpList; readonly isWhole?: boolean }): ReactNode => {
  const included = record.ip_ranges.filter(({ exclusion }) => !exclusion).map(boundsOf)
  const excluded = record.ip_ranges.filter(({ exclusion }) => exclusion).map(boundsOf)
  const names = record.fqdns.map(({ fqdn }) => fqdn)
  const pills = (items: ReadonlyArray<string>, kind?: string, none?: string): ReactNode => (
    <Some items={items} isWhole={isWhole} none={none}>
      {(text) => <Pill kind={kind} text={text} />}
    </Some>
  )
  return (
    <>
      {pills(included, undefined, names.length === 0 ? "Empty, so it matches nothing." : undefined)}
      {pills(excluded, "except")}
      {pills(names, "name")}
    </>
  )
}

const ipLists: Editable<IpList, Values, Body<"ipLists", "create">> = {
  noun: "IP list",
  routes: (client) => client.ipLists,
  nameOf: ({ name }) => name,
  Summary,
  mayCreate: (may) => may("write", "objects"),
  mayChange: (list, may) => may("write", "objects") && idOf(list) !== anyAddressId,
  usedAs: "ip_list",
  blank: { ...blankNaming, ip_ranges: "", fqdns: "" },
  labels,
  valuesOf: (list) => ({
    ...namingOf(list),
    ip_ranges: writeLines(ranges, list.ip_ranges),
    fqdns: writeLines(domains, list.fqdns)
  }),
  bodyOf: (values, record) => ({
    ...namingBody(values),
    ip_ranges: readLines(ranges, values.ip_ranges, record?.ip_ranges),
    fqdns: readLines(domains, values.fqdns, record?.fqdns)
  }),
  itemsOf: ({ ip_ranges = [], fqdns = [] }) => ({
    ip_ranges: ip_ranges.map(boundsOf),
    fqdns: fqdns.map(({ fqdn }) => fqdn)
  }),
  Fields: ({ values, set }) => (
    <>
      <NameField values={values} set={set} />
      <TextField
        label={labels.ip_ranges}
        name="ip_ranges"
        rows={6}
        hint="One on each line: 10.0.0.5, 10.0.0.0/8 or 10.0.0.5-10.0.0.9. A ! before one leaves it out, and a # after it starts a note."
        value={values.ip_ranges}
        onChange={(ip_ranges) => set({ ip_ranges })}
      />
      <TextField
        label={labels.fqdns}
        name="fqdns"
        rows={2}
        hint="One on each line, such as *.example.com. They match only destinations."
        value={values.fqdns}
        onChange={(fqdns) => set({ fqdns })}
      />
      {`${values.ip_ranges}${values.fqdns}`.trim() === "" && (
        <p className="muted small">An empty list matches nothing.</p>
      )}
      <DescriptionField values={values} set={set} />
    </>
  )
}

export default function IpLists(): ReactNode {
  return (
    <ListScreen
      kind={ipLists}
      title="IP lists"
      lead="Addresses and domain names under a name, for what has no labels."
      searchLabel="Search by name or address"
      pages={(text, paging, signal) => {
        const filter = text !== undefined && isAddress(text) ? { ip_address: text } : { name: text }
        return api.ipLists.list.pages({ query: { ...filter, sort: "name", ...paging }, signal })
      }}
    />
  )
}
