import type { ReactNode } from "react"
import { api, type Reply } from "../api/client.js"
import { firstPage, useRead } from "../api/queries.js"
import { SearchField, Segments, Select } from "../ui/fields.js"
import { counted } from "../ui/format.js"
import { labelIds, LabelPicker, useLabels } from "../ui/LabelPicker.js"
import { Badge, Labels, modes, severities, WorkloadLink } from "../ui/marks.js"
import { Page } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { type Column, Pager, Table } from "../ui/Table.js"
import { oneOf, useUrlState } from "../ui/url.js"

type Workload = Reply<"workloads", "list">[number]

const sorts = { name: true, "-name": true, hostname: true, "-hostname": true }
const searchedFields = { name: "Name", hostname: "Hostname", ip_address: "Address" }
const modeFilters = {
  any: "Any mode",
  full: "Full",
  selective: "Selective",
  visibility_only: "Visibility only",
  idle: "Idle"
}

const columns: ReadonlyArray<Column<Workload>> = [
  { name: "Name", sortKey: "name", cell: (workload) => <WorkloadLink workload={workload} /> },
  { name: "Hostname", sortKey: "hostname", cell: ({ hostname }) => hostname },
  { name: "Address", cell: ({ interfaces }) => <span className="mono">{interfaces[0]?.address}</span> },
  { name: "Labels", cell: ({ labels }) => <Labels labels={labels} /> },
  {
    name: "Mode",
    cell: ({ managed, enforcement_mode }) =>
      managed ? <Badge {...modes[enforcement_mode]} /> : <span className="muted">No agent</span>
  },
  {
    name: "Exposure",
    cell: ({ risk_summary: { ransomware } }) =>
      ransomware && <Badge {...severities[ransomware.workload_exposure_severity]} />
  }
]

export default function WorkloadList(): ReactNode {
  const [url, setUrl] = useUrlState<"q" | "in" | "labels" | "mode" | "sort" | "cursor">()
  const filter = (change: typeof url): void => setUrl({ ...change, cursor: undefined })
  const labels = useLabels(url.labels)
  const searched = oneOf(searchedFields, url.in) ?? "name"
  const query = {
    [searched]: url.q,
    labels: labels.data?.length ? JSON.stringify([labels.data.map(({ href }) => href)]) : undefined,
    enforcement_mode: oneOf(modes, url.mode),
    sort: oneOf(sorts, url.sort) ?? "name",
    cursor: url.cursor,
    max_results: 50
  }
  const list = useRead(["workloads", query], ({ signal }) => firstPage(api.workloads.list.pages({ query, signal })), {
    enabled: labels.isSuccess,
    keepsLast: true
  })
  return (
    <Page title="Workloads" lead={list.data && counted(list.data.matched, "workload")}>
      <div className="filters">
        <SearchField label="Search" value={url.q ?? ""} onChange={(q) => filter({ q })} />
        <Segments
          label="Search in"
          options={searchedFields}
          value={searched}
          onChange={(field) => filter({ in: field })}
        />
        <LabelPicker
          label="Labels"
          isLabelHidden
          placeholder="Filter by label"
          value={labels.data ?? []}
          onChange={(chosen) => filter({ labels: labelIds(chosen) })}
        />
        <Select
          label="Mode"
          isLabelHidden
          options={modeFilters}
          value={query.enforcement_mode ?? "any"}
          onChange={(mode) => filter({ mode: oneOf(modes, mode) })}
        />
      </div>
      <Loaded from={labels}>
        {() => (
          <Loaded from={list}>
            {(page) => (
              <>
                <Table
                  label="Workloads"
                  rows={page.items}
                  keyOf={({ href }) => href}
                  columns={columns}
                  sort={{ value: query.sort, onChange: (sort) => filter({ sort }) }}
                  empty={<Empty title="No workload matches." />}
                />
                <Pager page={page} cursor={url.cursor} onChange={(cursor) => setUrl({ cursor }, "step")} />
              </>
            )}
          </Loaded>
        )}
      </Loaded>
    </Page>
  )
}
