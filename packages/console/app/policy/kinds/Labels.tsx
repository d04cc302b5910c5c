import { Link } from "@tanstack/react-router"
import type { ReactNode } from "react"
import { useMay } from "../../api/caller.js"
import { api, type Body, idOf, type Reply } from "../../api/client.js"
import { TextField } from "../../ui/fields.js"
import { labelFilter } from "../../ui/LabelPicker.js"
import { Pill } from "../../ui/marks.js"
import { type Editable, required } from "../editing/Editable.js"
import { ListScreen } from "../editing/ListScreen.js"
import { joined } from "../phrases.js"
import { KeyField } from "./KeyField.js"

type Label = Reply<"labels", "get">
type Values = Pick<Label, "key" | "value">

const policyUses = ["ruleset", "rule", "label_group", "enforcement_boundary"]

const Summary = ({ record }: { readonly record: Label }): ReactNode => {
  const { key, value, usage = {} } = record
  const mayList = useMay()("read", "workloads")
  const users = [
    usage["workload"] &&
      (mayList ? (
        <Link to="/workloads" search={{ labels: idOf(record) }}>
          workloads
        </Link>
      ) : (
        "workloads"
      )),
    policyUses.some((use) => usage[use]) && "policy"
  ].filter(Boolean)
  return (
    <span className="sentence">
      <Pill kind={key} text={value} />
      {users.length > 0 && <span className="muted"> Used by {joined(users, " and ")}</span>}
    </span>
  )
}

const labels: Editable<Label, Values, Body<"labels", "create">> = {
  noun: "label",
  routes: (client) => client.labels,
  nameOf: ({ value }) => value,
  Summary,
  mayCreate: (may) => may("write", "objects"),
  isImmediate: true,
  usedAs: "label",
  blank: { key: "", value: "" },
  labels: { key: "Key", value: "Value" },
  valuesOf: ({ key, value }) => ({ key, value }),
  bodyOf: ({ key, value }) => ({
    key: required("key", key, "Choose a key."),
    value: required("value", value, "Give it a value.").trim()
  }),
  Fields: ({ values, set, record }) => (
    <>
      <KeyField value={values.key} onChange={record === undefined ? (key) => set({ key }) : undefined} />
      <TextField
        label="Value"
        name="value"
        hint={record && "The new name shows at once on all that has this label. No traffic changes."}
        value={values.value}
        onChange={(value) => set({ value })}
      />
    </>
  )
}

export default function Labels(): ReactNode {
  return (
    <ListScreen
      kind={labels}
      title="Labels"
      lead="What rules pick workloads by. Labels are not provisioned, so a change takes effect at once."
      searchLabel="Search, such as shop or app="
      pages={(text = "", paging, signal) =>
        api.labels.list.pages({ query: { ...labelFilter(text), usage: true, sort: "value", ...paging }, signal })
      }
    />
  )
}
