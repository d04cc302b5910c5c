// What the suggestions leave to a person: traffic that gets no rule, and hosts that no label rule can name.
import type { ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { counted, formatNumber } from "../ui/format.js"
import { Labels, Time, WorkloadLink } from "../ui/marks.js"
import { Empty } from "../ui/states.js"
import { Table } from "../ui/Table.js"

export type Report = Reply<"suggestions", "suggest">

export const SetApart = ({ apart }: Report): ReactNode => (
  <Table
    label="Traffic that gets no rule"
    rows={apart}
    keyOf={(_, index) => index}
    empty={<Empty title="No scan, failed attempt or forbidden traffic was seen." />}
    columns={[
      { name: "From", cell: ({ source }) => source },
      { name: "To", cell: ({ destination }) => destination },
      { name: "Services", cell: ({ ports, services }) => (ports > 4 ? counted(ports, "port") : services.join(" ")) },
      { name: "Connections", align: "end", cell: ({ connections }) => formatNumber(connections) },
      { name: "Last seen", cell: ({ last_seen }) => last_seen && <Time at={last_seen} /> },
      { name: "Why it gets no rule", cell: ({ reason }) => reason }
    ]}
  />
)

export const Unlabelled = ({ unlabelled }: Report): ReactNode => (
  <Table
    label="Workloads that lack labels"
    rows={unlabelled}
    keyOf={({ workload }) => workload.href}
    empty={<Empty title="Every host in this traffic has its labels." />}
    columns={[
      { name: "Workload", cell: ({ workload }) => <WorkloadLink workload={workload} /> },
      { name: "Lacks", cell: ({ missing_keys }) => missing_keys.join(", ") },
      { name: "Behaves like", cell: ({ proposed }) => proposed.length > 0 && <Labels labels={proposed} /> }
    ]}
  />
)
