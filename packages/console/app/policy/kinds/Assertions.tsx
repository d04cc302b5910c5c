import type { ReactNode } from "react"
import { api, type Body, type Reply } from "../../api/client.js"
import { Checkbox, Segments, TextField } from "../../ui/fields.js"
import { Pill } from "../../ui/marks.js"
import { type Actor, allWorkloads, refsOf } from "../actors.js"
import { type Editable, required } from "../editing/Editable.js"
import { ListScreen } from "../editing/ListScreen.js"
import {
  blankNaming,
  DescriptionField,
  NameField,
  type Naming,
  namingBody,
  namingLabels,
  namingOf
} from "../editing/parts.js"
import { joined, sidePhrase, Worded } from "../phrases.js"
import { ActorPicker, exclusionHint } from "../pickers.js"
import { describePorts, type PortEntry, portsHint, readPortList, writePortList, writePorts } from "../ports.js"
import { AssertionChecks } from "./AssertionChecks.js"

type Assertion = Reply<"assertions", "get">

/** To the server an empty list is everything. Here that has to be said, with `allWorkloads` or with "any". */
interface Values extends Naming {
  readonly enabled: boolean
  readonly reaches: Assertion["reaches"]
  readonly sources: ReadonlyArray<Actor>
  readonly destinations: ReadonlyArray<Actor>
  readonly services: string
}

const orAll = (entries: ReadonlyArray<Actor>): ReadonlyArray<Actor> => (entries.length === 0 ? [allWorkloads] : entries)
const orAny = (entries: ReadonlyArray<PortEntry>): ReadonlyArray<PortEntry> =>
  entries.length === 0 ? [{ proto: -1 }] : entries

const labelsIn = (field: "sources" | "destinations", values: Values) =>
  required(field, values[field], "Choose labels, or “All workloads”.").flatMap(({ label, exclusion }) =>
    label === undefined ? [] : { label, exclusion }
  )

const verbs = { never: "must never reach", always: "must always reach" }

const Summary = ({
  record: { sources, destinations, services, reaches }
}: {
  readonly record: Assertion
}): ReactNode => (
  <Worded refs={refsOf([...sources, ...destinations])}>
    {(nameOf) => (
      <>
        {sidePhrase(orAll(sources), nameOf)} <strong>{verbs[reaches]}</strong> {sidePhrase(orAll(destinations), nameOf)}{" "}
        <strong>on</strong>{" "}
        {joined(
          orAny(services).map((entry, index) => <Pill key={index} text={describePorts(entry)} />),
          reaches === "never" ? " or " : " and "
        )}
      </>
    )}
  </Worded>
)

const labels = {
  ...namingLabels,
  enabled: "Enabled",
  reaches: "Kind",
  sources: "From",
  destinations: "To",
  services: "On"
}

const assertions: Editable<Assertion, Values, Body<"assertions", "create">> = {
  noun: "assertion",
  routes: (client) => client.assertions,
  nameOf: ({ name }) => name,
  Summary,
  mayCreate: (may) => may("write", "assertions"),
  isImmediate: true,
  loss: () => "A provision that goes against it will no longer be refused.",
  blank: { ...blankNaming, enabled: true, reaches: "never", sources: [], destinations: [], services: "" },
  labels,
  valuesOf: (assertion) => ({
    ...namingOf(assertion),
    enabled: assertion.enabled,
    reaches: assertion.reaches,
    sources: orAll(assertion.sources),
    destinations: orAll(assertion.destinations),
    services: writePortList(orAny(assertion.services))
  }),
  bodyOf: (values) => ({
    ...namingBody(values),
    enabled: values.enabled,
    reaches: values.reaches,
    sources: labelsIn("sources", values),
    destinations: labelsIn("destinations", values),
    services: required("services", readPortList("services", values.services), "Give ports, or “any” for all traffic.")
  }),
  itemsOf: ({ services = [] }) => ({ services: services.map(writePorts) }),
  Fields: ({ values, set }) => {
    const side = (field: "sources" | "destinations", hint?: string): ReactNode => (
      <ActorPicker
        label={labels[field]}
        name={field}
        placeholder="Labels, or All workloads"
        hint={hint}
        offers={["all", "label"]}
        value={values[field]}
        onChange={(actors) => set({ [field]: actors })}
      />
    )
    return (
      <>
        <NameField values={values} set={set} />
        {side("sources", exclusionHint)}
        <div className="row">
          <Segments
            label={labels.reaches}
            options={verbs}
            value={values.reaches}
            onChange={(reaches) => set({ reaches })}
          />
        </div>
        {side("destinations")}
        <TextField
          label={labels.services}
          name="services"
          rows={2}
          hint={portsHint}
          value={values.services}
          onChange={(services) => set({ services })}
        />
        <DescriptionField values={values} set={set} />
        <Checkbox
          label="Enabled: refuse a provision that goes against it"
          value={values.enabled}
          onChange={(enabled) => set({ enabled })}
        />
      </>
    )
  }
}

export default function Assertions(): ReactNode {
  return (
    <ListScreen
      kind={assertions}
      title="Assertions"
      lead="What must stay true, for every pair of workloads and every port. A provision that goes against one is refused."
      pages={(name, paging, signal) => api.assertions.list.pages({ query: { name, sort: "name", ...paging }, signal })}
      More={AssertionChecks}
    />
  )
}
