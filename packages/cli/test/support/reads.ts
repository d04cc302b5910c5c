import { dirname } from "node:path/posix"
import type { Server } from "../../../../test-support/command.js"

/** The routes that read nothing which a backup holds. */
const notStored = [
  // These describe the running process.
  /\/health$|^\/metrics$/,
  // This is worked out from the clock and from heartbeats.
  /\/analysis\/rollout$/,
  // These are steps of a login.
  /^\/login\b|^\/users\/login$/,
  // A backup leaves jobs and their results out.
  /\/(jobs|datafiles)\b|async_queries/,
  // This takes an agent's credentials.
  /^\/agent\//
]

/** When a key or a cluster was last heard from, when this process worked a risk score out, and its clock. No backup holds them. */
const fleeting = new Set(["last_login_on", "last_connected", "last_updated_at", "now_seconds"])

const isFleeting = (route: string, key: string) =>
  fleeting.has(key) || (route.endsWith("/database_metrics") && ["flows_per_second", "updated_at"].includes(key))

/** No answer links to these. */
const startingPoints = [
  "",
  "/orgs/1",
  "/orgs/1/sec_policy/draft",
  "/orgs/1/sec_policy/active",
  "/orgs/1/sec_policy/draft/firewall_settings/1"
]

/** A list shows all of its records, so only this many of them are also read one by one. */
const recordsPerCollection = 4

const open = { include: [], exclude: [] }
const series = [{ property: "num_managed_workloads", resolution: "day" }]

/** The reads that are sent as a POST. */
const searches = {
  "/orgs/1/traffic_flows/traffic_analysis_queries": {
    sources: open,
    destinations: open,
    services: open,
    policy_decisions: []
  },
  "/orgs/1/analysis/preview": {},
  "/orgs/1/sec_policy/draft/rule_search": {},
  "/orgs/1/reports/time_series_statistics": series
}

/**
 * Makes every read that the server's OpenAPI document offers. A path's parameters are filled from the hrefs in earlier
 * answers, so a new route is read with no change here. `unanswered` lists the routes that never succeeded.
 */
export const readEverything = async (server: Server) => {
  const { paths } = await server.get("/openapi.json")
  const [source, destination] = await server.get("/orgs/1/workloads?managed=true")
  // A route that takes the parameter on the left gets the query on the right.
  const questions = {
    src_workload: { src_workload: source.href, dst_workload: destination.href, port: "443", protocol: "6" },
    listening_only: { workload: source.href },
    max_api_version: { workload: source.href },
    label_group: { label: source.labels[0].href },
    facet: { facet: "hostname" }
  }

  const routes = Object.entries(paths).flatMap(([fullPath, { get }]) => {
    const path = fullPath.replace("/api/v2", "")
    if (get === undefined || notStored.some((pattern) => pattern.test(path))) return []
    const end = path.lastIndexOf("}") + 1
    const question = get.parameters.map(({ name }) => questions[name]).find(Boolean)
    const suffix = path.slice(end) + (question ? `?${new URLSearchParams(question)}` : "")
    return [{ path, suffix, owner: new RegExp(`^${path.slice(0, end).replace(/\{\w+\}/g, "[^/]+")}$`) }]
  })

  const answers: Record<string, unknown> = {}
  const unanswered = new Set([...routes.map(({ path }) => path), ...Object.keys(searches)])
  // Iterating over a set also visits what is added to it meanwhile.
  const hrefs = new Set(startingPoints)
  const read = async (route: string, path: string, search?: unknown) => {
    const { status, headers, body } = await server.call(search ? "POST" : "GET", path, search)
    const text = JSON.stringify(body, (key, value) => (isFleeting(route, key) ? undefined : value))
    answers[path] = { status, total: headers["x-total-count"], body: JSON.parse(text) }
    if (status < 300) unanswered.delete(route)
    for (const [, found] of text.matchAll(/"href":"([^"]+)"/g)) hrefs.add(found)
  }

  const readsByCollection = new Map<string, number>()
  for (const href of hrefs) {
    const collection = dirname(href)
    const reads = readsByCollection.get(collection) ?? 0
    if (reads >= recordsPerCollection && !collection.endsWith("/sec_policy")) continue
    readsByCollection.set(collection, reads + 1)
    for (const { path, suffix } of routes.filter(({ owner }) => owner.test(href))) await read(path, href + suffix)
  }
  for (const [path, search] of Object.entries(searches)) await read(path, path, search)
  return { answers, unanswered: [...unanswered] }
}
