import { silentDestination } from "../../../../../test-support/syslog.js"
import { admins, everyRole, globals, reads, row, writes } from "../table.js"

export default async ({ api, add, use }) => {
  await add("~/settings/syslog/destinations", silentDestination)
  use((await api.read("/orgs/1/events?max_results=1"))[0])

  return [
    row("GET ~/events", globals, { query: "max_results=1" }),
    row("GET ~/events/:id", globals),
    row("GET ~/settings/events", globals),
    row("PUT ~/settings/events", admins, { body: { format: "CEF" } }),
    ...reads("~/settings/syslog/destinations", globals),
    ...writes("~/settings/syslog/destinations", admins, silentDestination),
    row("GET /health", everyRole, { stranger: 200 }),
    row("GET ~/health", everyRole),
    row("GET /metrics", globals)
  ]
}
