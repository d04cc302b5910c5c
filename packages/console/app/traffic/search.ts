import { api, type Body, type Reply } from "../api/client.js"
import { missingRegions } from "./MissingRegions.js"

type Search = Body<"traffic", "search">
export type Flow = Reply<"traffic", "search">[number]

/** What it leaves out is not limited, so `{}` finds every recorded flow. */
export type FlowQuery = Partial<Omit<Search, "max_results">>

/** The flows that have this workload at either end. */
export const flowsOfWorkload = ({ href }: { readonly href: string }): FlowQuery => {
  const end = { include: [[{ workload: { href } }]] }
  return { sources: end, destinations: end, sources_destinations_query_op: "or" }
}

const searchFor = (query: FlowQuery): Search => ({
  sources: {},
  destinations: {},
  services: {},
  policy_decisions: [],
  ...query,
  start_date: query.start_date ?? "1970-01-01"
})

/** The newest flows of a query. */
export const findFlows = (query: FlowQuery, most: number, signal: AbortSignal): Promise<ReadonlyArray<Flow>> =>
  api.traffic.search({ body: { ...searchFor(query), max_results: most }, signal })

const pollMillis = 500

export interface Export {
  readonly csv: string
  readonly written: number
  readonly matched: number
}

/** The server writes the CSV, as the result of a background query that is then deleted. */
export const exportFlows = async (query: FlowQuery): Promise<Export> => {
  let job = await api.trafficQueries.create({ body: { ...searchFor(query), query_name: "Download from the console" } })
  const { href } = job
  try {
    while (job.status === "queued" || job.status === "working") {
      await new Promise((resolve) => setTimeout(resolve, pollMillis))
      job = await api.trafficQueries.get({ href })
    }
    if (job.status !== "completed")
      throw new Error(typeof job.result === "object" ? job.result.message : "The search was cancelled")
    const silent = job.regions?.flatMap(({ pce_fqdn, responded }) => (responded ? [] : pce_fqdn)) ?? []
    if (silent.length > 0) throw new Error(missingRegions(silent))
    const csv: unknown = await api.trafficQueries.download({ href, headers: { accept: "text/csv" } })
    return { csv: String(csv), written: job.flows_count ?? 0, matched: job.matches_count ?? 0 }
  } finally {
    // One that cannot be deleted expires within a day.
    await api.trafficQueries.delete({ href }).catch(() => {})
  }
}
