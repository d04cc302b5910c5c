import { Link } from "@tanstack/react-router"
import type { ReactNode } from "react"
import { api } from "../api/client.js"
import { allOf, useRead } from "../api/queries.js"
import { counted } from "../ui/format.js"
import { Time, WorkloadLink } from "../ui/marks.js"
import { Failure, Notice } from "../ui/states.js"

export const QuarantinedHosts = (): ReactNode => {
  const { data, error, refetch } = useRead(["quarantine"], ({ signal }) =>
    api.quarantine.list({ query: { max_results: 5 }, signal })
  )
  if (error) return <Failure error={error} onRetry={refetch} />
  return (
    data !== undefined &&
    data.hosts.total > 0 && (
      <Notice tone="warn">
        <strong>{counted(data.hosts.total, "host is", "hosts are")} quarantined.</strong>
        {!(data.hosts.is_done && data.peers.is_done) && " Not every agent has applied that yet."}
        {data.hosts.listed.map(({ quarantine, ...workload }) => (
          <p key={workload.href}>
            <WorkloadLink workload={workload} />
            {quarantine && (
              <>
                , <Time at={quarantine.since} />: {quarantine.reason}
              </>
            )}
          </p>
        ))}
        {data.hosts.total > data.hosts.listed.length && (
          <Link to="/workloads" search={{ state: "quarantined" }}>
            List them all
          </Link>
        )}
      </Notice>
    )
  )
}

const findBroken = async ({
  signal
}: {
  readonly signal: AbortSignal
}): Promise<Array<readonly [name: string, example: string]>> => {
  const broken: Array<readonly [string, string]> = []
  // Each check searches the whole estate, so they are made in turn.
  for (const { href, name, enabled } of await allOf(api.assertions.list.pages({ signal }))) {
    const result = enabled ? await api.assertions.check({ href, signal }) : undefined
    if (result?.status === "broken") broken.push([name, result.counter_example?.summary ?? ""])
  }
  return broken
}

export const BrokenAssertions = (): ReactNode => {
  const { data = [], error, refetch } = useRead(["broken assertions"], findBroken)
  if (error) return <Failure error={error} onRetry={refetch} />
  return (
    data.length > 0 && (
      <Notice tone="bad">
        <strong>{counted(data.length, "assertion is", "assertions are")} broken.</strong>{" "}
        <Link to="/policy/assertions">See the assertions</Link>
        {data.map(([name, example]) => (
          <p key={name}>
            {name}: {example}
          </p>
        ))}
      </Notice>
    )
  )
}
