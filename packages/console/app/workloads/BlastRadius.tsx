import { Fragment, type ReactNode } from "react"
import { api, type Reply } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { counted, formatNumber, formatPorts } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Labels, WorkloadLink } from "../ui/marks.js"
import { Empty, Loaded } from "../ui/states.js"
import { type Column, Table } from "../ui/Table.js"
import type { Workload } from "./workload.js"

const columns: ReadonlyArray<Column<Reply<"analysis", "blastRadius">["reached"][number]>> = [
  {
    name: "Workload",
    cell: ({ workload }) => (
      <span className="nowrap">
        <WorkloadLink workload={workload} />
      </span>
    )
  },
  {
    name: "Labels",
    cell: ({ labels }) => (
      <div className="host-labels">
        <Labels labels={labels} />
      </div>
    )
  },
  {
    name: "Shortest way",
    cell: ({ path }) =>
      path.map((step, index) => (
        <Fragment key={index}>
          <span className="mono">{formatPorts(step)}</span>
          {index < path.length - 1 && ` to ${step.workload?.name ?? "a workload outside your scope"}, then `}
        </Fragment>
      ))
  },
  { name: "Hops", align: "end", cell: ({ hops }) => hops }
]

export const BlastRadius = ({ workload: { href } }: { readonly workload: Workload }): ReactNode => {
  const blast = useRead(["blast radius", href], ({ signal }) =>
    api.analysis.blastRadius({ query: { workload: href, max_results: 500 }, signal })
  )
  return (
    <Loaded from={blast}>
      {({ total, reached }) => (
        <>
          <p className="muted">
            On risky ports, an intruder here could get to {counted(total, "workload")}.
            {total > reached.length && ` These are the nearest ${formatNumber(reached.length)}.`}
          </p>
          <Gradually items={reached} first={25}>
            {(shown) => (
              <Table
                label="Blast radius"
                rows={shown}
                keyOf={({ workload }) => workload.href}
                columns={columns}
                empty={<Empty title="No other workload can be reached." />}
              />
            )}
          </Gradually>
        </>
      )}
    </Loaded>
  )
}
