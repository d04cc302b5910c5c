import type { ReactNode } from "react"
import { api, type Body, type Reply } from "../../api/client.js"
import { Pill } from "../../ui/marks.js"
import { type Actor, refsOf } from "../actors.js"
import { type Editable, required } from "../editing/Editable.js"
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
import { ActorPicker } from "../pickers.js"
import { KeyField } from "./KeyField.js"

type Group = Reply<"labelGroups", "get">

interface Values extends Naming {
  readonly key: string
  readonly labels: ReadonlyArray<Actor>
  readonly sub_groups: ReadonlyArray<Actor>
}

const labelGroups: Editable<Group, Values, Body<"labelGroups", "create">> = {
  noun: "label group",
  routes: (client) => client.labelGroups,
  nameOf: ({ name }) => name,
  Summary: ({ record: { key, labels, sub_groups }, isWhole }) => (
    <Some
      items={[
        ...labels.map(({ value }) => ({ kind: key, text: value })),
        ...sub_groups.map(({ name }) => ({ kind: `${key} group`, text: name }))
      ]}
      isWhole={isWhole}
      none="Empty, so it matches nothing."
    >
      {(pill) => <Pill {...pill} />}
    </Some>
  ),
  mayCreate: (may) => may("write", "objects"),
  usedAs: "label_group",
  loss: () => "A role whose scope is this group will cover nothing.",
  blank: { ...blankNaming, key: "", labels: [], sub_groups: [] },
  labels: { ...namingLabels, key: "Key", labels: "Labels", sub_groups: "Groups" },
  valuesOf: (group) => ({
    ...namingOf(group),
    key: group.key,
    labels: group.labels.map(({ href }) => ({ label: { href } })),
    sub_groups: group.sub_groups.map(({ href }) => ({ label_group: { href } }))
  }),
  bodyOf: (values) => ({
    ...namingBody(values),
    key: required("key", values.key, "Choose the key of its labels."),
    labels: refsOf(values.labels),
    sub_groups: refsOf(values.sub_groups)
  }),
  Fields: ({ values, set, record }) => (
    <>
      <NameField values={values} set={set} />
      <KeyField
        value={values.key}
        onChange={record === undefined ? (key) => set({ key, labels: [], sub_groups: [] }) : undefined}
      />
      {values.key !== "" && (
        <>
          <ActorPicker
            label="Labels"
            name="labels"
            hint={values.labels.length + values.sub_groups.length === 0 ? "An empty group matches nothing." : undefined}
            offers={["label"]}
            labelKey={values.key}
            value={values.labels}
            onChange={(labels) => set({ labels })}
          />
          <ActorPicker
            label="Groups"
            name="sub_groups"
            hint="Their labels belong to this group too."
            offers={["label_group"]}
            labelKey={values.key}
            value={values.sub_groups}
            onChange={(sub_groups) => set({ sub_groups })}
          />
        </>
      )}
      <DescriptionField values={values} set={set} />
    </>
  )
}

export default function LabelGroups(): ReactNode {
  return (
    <ListScreen
      kind={labelGroups}
      title="Label groups"
      lead="Several labels of one key under a name, for scopes and rules to use."
      pages={(name, paging, signal) => api.labelGroups.list.pages({ query: { name, sort: "name", ...paging }, signal })}
    />
  )
}
