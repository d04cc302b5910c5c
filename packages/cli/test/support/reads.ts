import { dirname } from "node:path/posix"
import type { Server } from "../../../../test-support/command.js"

/** These describe the running process, not what it has stored. */
const aboutTheProcess = new Set(["/health", "/orgs/{org}/health"])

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

/**
 * Makes every read that the server's OpenAPI document offers. A path's parameters are filled from the hrefs in earlier
 * answers, so a new route is read with no change here. `unanswered` lists the routes that never gave a 200.
 */
export const readEverything = async (server: Server) => {
  const { paths } = await server.get("/openapi.json")
  const [source, destination] = await server.get("/orgs/1/workloads?managed=true")
  const question = { src_workload: source.href, dst_workload: destination.href, port: "443", protocol: "6" }

  const routes = Object.entries(paths).flatMap(([fullPath, { get }]) => {
    const path = fullPath.replace("/api/v2", "")
    if (get === undefined || aboutTheProcess.has(path)) return []
    const end = path.lastIndexOf("}") + 1
    const asksQuestion = get.parameters.some(({ name }) => name === "src_workload")
    const suffix = path.slice(end) + (asksQuestion ? `?${new URLSearchParams(question)}` : "")
    return [{ path, suffix, owner: new RegExp(`^${path.slice(0, end).replace(/\{\w+\}/g, "[^/]+")}$`) }]
  })

  const answers: Record<string, unknown> = {}
  const unanswered = new Set(routes.map(({ path }) => path))
  // Iterating over a set also visits what is added to it meanwhile.
  const hrefs = new Set(startingPoints)
  const readsByCollection = new Map<string, number>()
  for (const href of hrefs) {
    const collection = dirname(href)
    const reads = readsByCollection.get(collection) ?? 0
    if (reads >= recordsPerCollection && !collection.endsWith("/sec_policy")) continue
    readsByCollection.set(collection, reads + 1)
    for (const { path, suffix } of routes.filter(({ owner }) => owner.test(href))) {
      const { status, headers, body } = await server.call("GET", href + suffix)
      answers[href + suffix] = { status, total: headers["x-total-count"], body }
      if (status === 200) unanswered.delete(path)
      for (const [, found] of JSON.stringify(body).matchAll(/"href":"([^"]+)"/g)) hrefs.add(found)
    }
  }
  return { answers, unanswered: [...unanswered] }
}
