import type { Server } from "../../../../test-support/command.js"

/** These describe the running process, not what it has stored. */
const aboutTheProcess = new Set(["/health"])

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
  const hrefs = new Set(["", "/orgs/1", "/orgs/1/sec_policy/draft", "/orgs/1/sec_policy/active"])
  for (const href of hrefs) {
    for (const { path, suffix } of routes.filter(({ owner }) => owner.test(href))) {
      const { status, headers, body } = await server.call("GET", href + suffix)
      answers[href + suffix] = { status, total: headers["x-total-count"], body }
      if (status === 200) unanswered.delete(path)
      for (const [, found] of JSON.stringify(body).matchAll(/"href":"([^"]+)"/g)) hrefs.add(found)
    }
  }
  return { answers, unanswered: [...unanswered] }
}
