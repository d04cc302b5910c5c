import type { ApiOperations, ClientPage } from "@firebreak/client"
import { KeyRound, Server, Upload } from "lucide-react"
import { type ReactNode, useState } from "react"
import { useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { firstPage, useRead } from "../api/queries.js"
import { Button, LinkButton } from "../ui/Button.js"
import { SearchField, Segments, Select } from "../ui/fields.js"
import { counted } from "../ui/format.js"
import { labelIds, LabelPicker, useLabels } from "../ui/LabelPicker.js"
import { Badge, Labels, modes, severities, WorkloadLink } from "../ui/marks.js"
import { Page } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { type Column, Pager, Table } from "../ui/Table.js"
import { oneOf, useUrlState } from "../ui/url.js"
import { ExportMenu } from "./ExportMenu.js"
import { modeNames } from "./ModeDialog.js"
import { ModeMark } from "./ModeMark.js"
import { PairDialog } from "./PairDialog.js"
import { SelectionBar } from "./SelectionBar.js"
import { Trials } from "./Trials.js"
import { mayEdit, nameOf, type Workload } from "./workload.js"
import "./workloads.css"

const sorts = { name: true, "-name": true, hostname: true, "-hostname": true }
const searchedFields = { name: "Name", hostname: "Hostname", ip_address: "Address" }
const modeFilters = { any: "Any mode", ...modeNames, unmanaged: "No agent" }
const stateFilters = { any: "Any state", offline: "Offline", quarantined: "Quarantined" }

const columns: ReadonlyArray<Column<Workload>> = [
  {
    name: "Name",
    sortKey: "name",
    cell: (workload) => (
      <span className="nowrap">
        <WorkloadLink workload={workload} />
      </span>
    )
  },
  { name: "Hostname", sortKey: "hostname", cell: ({ hostname }) => <span className="nowrap">{hostname}</span> },
  { name: "Address", cell: ({ interfaces }) => <span className="mono">{interfaces[0]?.address}</span> },
  {
    name: "Labels",
    cell: ({ labels }) => (
      <div className="host-labels">
        <Labels labels={labels} />
      </div>
    )
  },
  { name: "Mode", cell: (workload) => <ModeMark workload={workload} /> },
  {
    name: "Exposure",
    cell: ({ risk_summary: { ransomware } }) =>
      ransomware && <Badge {...severities[ransomware.workload_exposure_severity]} />
  }
]

/** Where it has none, a column of hostnames would only repeat the names. */
const hasOwnHostname = ({ name, hostname }: Workload): boolean => name !== hostname

type Field = keyof typeof searchedFields

/** A host that has paired has no name, and an imported one may have no hostname. So unless a field is asked for, the one with the most matches counts. */
const search = async (
  query: ApiOperations["workloads"]["list"]["query"],
  text: string | undefined,
  asked: Field | undefined,
  signal: AbortSignal
): Promise<ClientPage<ReadonlyArray<Workload>> & { readonly field: Field }> => {
  const fields: ReadonlyArray<Field> = text && !asked ? ["name", "hostname", "ip_address"] : [asked ?? "name"]
  const pages = await Promise.all(
    fields.map(async (field) => ({
      ...(await firstPage(api.workloads.list.pages({ query: { ...query, [field]: text }, signal }))),
      field
    }))
  )
  return pages.reduce((best, next) => (next.matched > best.matched ? next : best))
}

export default function WorkloadList(): ReactNode {
  const may = useMay()
  const [url, setUrl] = useUrlState<"q" | "in" | "labels" | "mode" | "state" | "sort" | "cursor" | "pair">()
  const narrow = (change: typeof url): void => setUrl({ ...change, cursor: undefined })
  const labels = useLabels(url.labels)
  const asked = oneOf(searchedFields, url.in)
  const [mode, state] = [oneOf(modeFilters, url.mode) ?? "any", oneOf(stateFilters, url.state) ?? "any"]
  const filter = {
    labels: labels.data?.length ? JSON.stringify([labels.data.map(({ href }) => href)]) : undefined,
    enforcement_mode: oneOf(modes, mode),
    // A workload without an agent has a mode and a state too, though they mean nothing.
    managed: mode === "any" && state !== "offline" ? undefined : mode !== "unmanaged",
    online: state === "offline" ? false : undefined,
    quarantined: state === "quarantined" || undefined,
    sort: oneOf(sorts, url.sort) ?? "name"
  }
  const query = { ...filter, cursor: url.cursor, max_results: 50 }
  const list = useRead(["workloads", query, url.q, asked], ({ signal }) => search(query, url.q, asked, signal), {
    enabled: labels.isSuccess && !labels.isPlaceholderData,
    keepsLast: true
  })
  const searched = asked ?? list.data?.field ?? "name"
  const [ticked, setTicked] = useState<ReadonlyArray<Workload>>([])
  const selected = ticked.map((host) => list.data?.items.find(({ href }) => href === host.href) ?? host)
  const stopPairing = (): void => setUrl({ pair: undefined })
  return (
    <Page
      title="Workloads"
      lead={list.data && counted(list.data.matched, "workload")}
      actions={
        <>
          <ExportMenu />
          {may("write", "workloads") && (
            <LinkButton icon={Upload} to="/import">
              Import a sheet
            </LinkButton>
          )}
          {may("write", "pairing") && (
            <Button variant="primary" icon={KeyRound} onPress={() => setUrl({ pair: "true" })}>
              Pair a host
            </Button>
          )}
        </>
      }
    >
      <Trials />
      <div className="filters host-filters">
        <SearchField label="Search" value={url.q ?? ""} onChange={(q) => narrow({ q })} />
        <Segments
          label="Search in"
          options={searchedFields}
          value={searched}
          onChange={(field) => narrow({ in: field })}
        />
        <LabelPicker
          label="Labels"
          isLabelHidden
          placeholder="Filter by label"
          value={labels.data ?? []}
          onChange={(chosen) => narrow({ labels: labelIds(chosen) })}
        />
        <Select
          label="Mode"
          isLabelHidden
          options={modeFilters}
          value={mode}
          onChange={(chosen) => narrow({ mode: chosen === "any" ? undefined : chosen })}
        />
        <Select
          label="State"
          isLabelHidden
          options={stateFilters}
          value={state}
          onChange={(chosen) => narrow({ state: chosen === "any" ? undefined : chosen })}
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
                  columns={columns.filter(
                    ({ sortKey }) =>
                      sortKey !== "hostname" || query.sort.endsWith("hostname") || page.items.some(hasOwnHostname)
                  )}
                  sort={{ value: query.sort, onChange: (sort) => narrow({ sort }) }}
                  selection={{
                    rows: selected,
                    onChange: setTicked,
                    nameOf: (host) => (mayEdit(host) ? nameOf(host) : null)
                  }}
                  empty={
                    page.total === 0 ? (
                      <Empty icon={Server} title="There are no workloads yet.">
                        They come from a spreadsheet, or from hosts whose agent has paired.
                      </Empty>
                    ) : (
                      <Empty title="No workload matches." />
                    )
                  }
                />
                <Pager
                  page={page}
                  cursor={url.cursor}
                  onChange={(cursor) => setUrl({ cursor, in: url.q ? searched : asked }, "step")}
                />
              </>
            )}
          </Loaded>
        )}
      </Loaded>
      {selected.length > 0 && (
        <SelectionBar
          hosts={selected}
          onChange={setTicked}
          filter={{ ...filter, [searched]: url.q }}
          // While another filter's answer is on its way, the count is still that of the last one.
          matched={list.isPlaceholderData || labels.isPlaceholderData ? 0 : (list.data?.matched ?? 0)}
        />
      )}
      {url.pair === "true" && may("write", "pairing") && (
        <PairDialog hosts={[]} onClose={stopPairing} onDone={stopPairing} />
      )}
    </Page>
  )
}
