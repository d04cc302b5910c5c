import type { ReactNode } from "react"
import { api, type Body, idOf, type Reply } from "../../api/client.js"
import { TextField } from "../../ui/fields.js"
import { Badge, Pill, severities } from "../../ui/marks.js"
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
import {
  describePorts,
  type PortEntry,
  portsHint,
  readPortList,
  readPorts,
  writePortList,
  writePorts
} from "../ports.js"

type Service = Reply<"services", "get">
type Entry = NonNullable<Service["windows_services"]>[number]
type Values = Naming & { readonly service_ports: string }

const allServicesId = "1"

const portsOf = ({ service_ports = [] }: Service): Array<PortEntry> =>
  service_ports.flatMap(({ proto, ...entry }) => (proto === undefined ? [] : { ...entry, proto }))

const describeProgram = ({ service_name, process_name, proto, ...ports }: Entry): string =>
  [
    service_name && `service ${service_name}`,
    process_name,
    proto !== undefined
      ? describePorts({ ...ports, proto })
      : typeof ports.port === "number" && `port ${[ports.port, ports.to_port ?? []].flat().join("-")}`
  ]
    .filter(Boolean)
    .join(", ")

const programsOf = ({ windows_services = [], windows_egress_services = [] }: Service) => [
  ...windows_services.map((entry) => ({ kind: "Windows", text: describeProgram(entry) })),
  ...windows_egress_services.map((entry) => ({ kind: "Windows, outbound", text: describeProgram(entry) }))
]

const Summary = ({ record, isWhole }: { readonly record: Service; readonly isWhole?: boolean }): ReactNode => {
  const risk = record.risk_details?.ransomware
  return (
    <>
      <Some
        items={[...portsOf(record).map((entry) => ({ text: describePorts(entry) })), ...programsOf(record)]}
        isWhole={isWhole}
        none="No ports, so it matches nothing. "
      >
        {(pill) => <Pill {...pill} />}
      </Some>
      {risk && <Badge {...severities[risk.severity]} text={`${severities[risk.severity].text} ransomware risk`} />}
    </>
  )
}

const services: Editable<Service, Values, Body<"services", "create">> = {
  noun: "service",
  routes: (client) => client.services,
  nameOf: ({ name }) => name,
  Summary,
  mayCreate: (may) => may("write", "objects"),
  mayChange: (service, may) => may("write", "objects") && idOf(service) !== allServicesId,
  usedAs: "service",
  loss: ({ risk_details }) => (risk_details?.ransomware ? "Ransomware scores will no longer count its ports." : ""),
  blank: { ...blankNaming, service_ports: "" },
  labels: { ...namingLabels, service_ports: "Ports" },
  valuesOf: (service) => ({ ...namingOf(service), service_ports: writePortList(portsOf(service)) }),
  bodyOf: (values, record) => {
    const [named, ports] = [namingBody(values), readPortList("service_ports", values.service_ports)]
    const mayBeEmpty = record !== undefined && (programsOf(record).length > 0 || portsOf(record).length === 0)
    return { ...named, service_ports: mayBeEmpty ? ports : required("service_ports", ports, "Give at least one port.") }
  },
  itemsOf: ({ service_ports = [] }) => ({ service_ports: service_ports.map(writePorts) }),
  Fields: ({ values, set, record }) => {
    const programs = record === undefined ? [] : programsOf(record)
    return (
      <>
        <NameField values={values} set={set} />
        <TextField
          label="Ports"
          name="service_ports"
          rows={3}
          hint={portsHint}
          value={values.service_ports}
          onChange={(service_ports) => set({ service_ports })}
        />
        {programs.length > 0 && (
          <div>
            <p className="muted small">It also has these entries, which stay as they are:</p>
            <Some items={programs} isWhole>
              {(pill) => <Pill {...pill} />}
            </Some>
          </div>
        )}
        <DescriptionField values={values} set={set} />
      </>
    )
  }
}

/** A number, or a protocol with one, is a port to look for. Anything else is part of a name. */
const filterOf = (text: string | undefined): { name?: string; port?: number; proto?: number } => {
  const { port, proto } = readPorts(/^\d+$/.test(text ?? "") ? `tcp/${text}` : (text ?? "")) ?? {}
  if (typeof port !== "number" || port > 65_535) return { name: text }
  return text === String(port) ? { port } : { port, proto }
}

export default function Services(): ReactNode {
  return (
    <ListScreen
      kind={services}
      title="Services"
      lead="Protocols and ports under a name, for rules to use."
      searchLabel="Search by name or port"
      pages={(text, paging, signal) =>
        api.services.list.pages({ query: { ...filterOf(text), sort: "name", ...paging }, signal })
      }
    />
  )
}
