import { buildEstateOn } from "@firebreak/testing"
import { org, start } from "../support.js"

export const uploadPath = `${org}/agents/bulk_traffic_flows`
export const searchPath = `${org}/traffic_flows/traffic_analysis_queries`
export const queriesPath = `${org}/traffic_flows/async_queries`

const open = { include: [], exclude: [] }
export const anything = { sources: open, destinations: open, services: open, policy_decisions: [] }

export const flow = (source, destination, port, rest = {}) => ({
  src: { ip: source },
  dst: { ip: destination },
  service: { proto: 6, port },
  ...rest
})

/** Whole seconds, some hours before the start of the present hour. */
export const hoursAgo = (hours, seconds = 0) =>
  new Date((thisHour - hours) * 3_600_000 + seconds * 1000).toISOString().replace(".000", "")
const thisHour = Math.floor(Date.now() / 3_600_000)

export const seen = (first, last = first) => ({ timestamp_range: { first_detected: first, last_detected: last } })

export const shop = {
  workloads: {
    web: { labels: { role: "web", env: "prod" }, address: ["10.0.0.1", "2001:db8::1"], mode: "visibility_only" },
    db: { labels: { role: "db", env: "prod" }, address: "10.0.0.2", mode: "full", os: "win-x86_64-server" },
    dev: { labels: { role: "web", env: "dev" }, address: "10.0.1.1" }
  },
  labelGroups: { tiers: { key: "role", labels: ["web", "db"] } },
  ipLists: { inside: ["10.0.0.0/16"] },
  ruleSets: { shop: { rules: [{ name: "sql", from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }] } },
  boundaries: { wall: { from: { env: "dev" }, to: { env: "prod" }, services: "All Services" } }
} as const

export const startTraffic = async (estate = {}, options = {}) => {
  const api = await start(options)
  const ids = await buildEstateOn(api.engine, estate)
  const search = async (query = {}) => {
    const answer = await api.send("POST", searchPath, { ...anything, ...query })
    if (answer.status !== 200) throw new Error(`The search answered ${answer.status}: ${answer.text}`)
    return answer.body
  }
  return {
    ...api,
    ids,
    search,
    upload: (body) => api.create(uploadPath, body),
    ports: async (query = {}) => (await search(query)).map(({ service }) => service.port).sort((a, b) => a - b),
    labelRef: (name) => ({ href: `${org}/labels/${ids.label(name)}` })
  }
}
