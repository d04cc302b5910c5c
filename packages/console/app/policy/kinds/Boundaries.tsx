import type { ReactNode } from "react"
import { api, type Body, type Reply } from "../../api/client.js"
import { Checkbox } from "../../ui/fields.js"
import type { Editable } from "../editing/Editable.js"
import { ListScreen } from "../editing/ListScreen.js"
import { NameField, nameIn } from "../editing/parts.js"
import { RuleSentence } from "../RuleSentence.js"
import { blankTraffic, type Traffic, trafficBody, TrafficFields, trafficLabels, trafficOf } from "./traffic.js"

type Boundary = Reply<"enforcementBoundaries", "get">
type Values = Traffic & { readonly name: string }

const offers = ["all", "label", "label_group", "ip_list"] as const

const boundaries: Editable<Boundary, Values, Body<"enforcementBoundaries", "create">> = {
  noun: "boundary",
  routes: (client) => client.enforcementBoundaries,
  nameOf: ({ name }) => name,
  Summary: ({ record }) => <RuleSentence rule={record} action="deny" />,
  mayCreate: (may) => may("write", "firewall"),
  loss: () => "Hosts in selective enforcement will pass what only this boundary blocks.",
  isWide: true,
  blank: { ...blankTraffic, name: "" },
  labels: { ...trafficLabels, name: "Name" },
  valuesOf: (boundary) => ({ ...trafficOf(boundary), name: boundary.name }),
  bodyOf: (values) => ({ name: nameIn(values), ...trafficBody(values) }),
  Fields: ({ values, set, record }) => (
    <>
      <NameField values={values} set={set} />
      <TrafficFields rule={{ ...record, ...values }} action="deny" set={set} sources={offers} destinations={offers} />
      <Checkbox label="Enabled" value={values.enabled} onChange={(enabled) => set({ enabled })} />
    </>
  )
}

export default function Boundaries(): ReactNode {
  return (
    <ListScreen
      kind={boundaries}
      title="Boundaries"
      lead="Denies for the whole organization. Hosts in selective enforcement block what one covers, unless a rule allows it."
      pages={(name, paging, signal) =>
        api.enforcementBoundaries.list.pages({ query: { name, sort: "name", ...paging }, signal })
      }
    />
  )
}
