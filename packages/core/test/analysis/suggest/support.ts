import { createDouble } from "@firebreak/testing"
import { onTestFinished } from "vitest"
import { org } from "../../fixtures.js"

const now = Date.parse("2025-03-10T00:00:00Z")

/** Hosts from lines such as `shop prod web*2 db`, which are named `shop-prod-web-1` and so on. */
export const hostsOf = (...lines) =>
  Object.fromEntries(
    lines.flatMap((line, subnet) => {
      const [app, env, ...roles] = line.split(" ")
      return roles
        .map((each) => each.split("*"))
        .flatMap(([role, count = 1]) => Array.from({ length: +count }, (_, index) => [role, index + 1]))
        .map(([role, number], index) => [
          `${app}-${env}-${role}-${number}`,
          { labels: { app, env, role }, address: `10.0.${subnet}.${index + 1}` }
        ])
    })
  )

export const everyDay = [0, 1, 2, 3, 4, 5, 6]

export const range = (first, count, step = 1) => Array.from({ length: count }, (_, index) => first + index * step)

/** The rows of a log for some connections of the last week. Each end and the port may be a list. */
export const talk = (
  from,
  to,
  ports,
  { days = everyDay, count = 50, proto = "tcp", action = "", answered = "" } = {}
) =>
  days.flatMap((day) =>
    [from].flat().flatMap((source) =>
      [to].flat().flatMap((destination) =>
        [ports].flat().map((port) => {
          const time = new Date(now - (7 - day) * 86_400_000 + 36_000_000).toISOString()
          return source === destination ? "" : [time, source, destination, port, proto, count, action, answered].join()
        })
      )
    )
  )

export const logOf = (...rows) => ["time,src_ip,dst_ip,port,proto,count,action,answered", ...rows.flat()].join("\n")

/** A double that has imported a week's traffic. */
export const startWeek = async (estate, ...rows) => {
  const double = await createDouble({ estate, now: new Date(now) })
  onTestFinished(() => double.close())
  const { engine, ids } = double
  await engine.flowImports.importLogs(org, { logs: [{ name: "week.csv", text: logOf(...rows) }] })
  const suggest = (request = {}) => engine.suggestions.suggest(org, request)
  return {
    ...double,
    suggest,
    draw: (request = {}) => engine.trafficMap.draw(org, request),
    apply: (chosen, request = {}) => engine.suggestions.apply(org, { ...request, ids: chosen.map(({ id }) => id) }),
    /** The operations of a user who has one role for one application. */
    as: (role, app) =>
      engine.as({
        type: "user",
        id: 7,
        name: role,
        homeOrg: org,
        grants: [{ orgId: org, role, scope: app ? [{ label: ids.label(`app=${app}`) }] : [] }]
      })
  }
}

/** Each suggestion with its ruleset, and then the causes for its review. */
export const linesOf = ({ suggestions }) =>
  suggestions.map(({ ruleSet, boundaryName, line, replaces, reasons }) =>
    [`${ruleSet?.name ?? boundaryName}:`, line ?? `remove ${replaces.line}`, ...reasons.map(({ cause }) => cause)].join(
      " "
    )
  )

export const apartOf = ({ apart }) => apart.map(({ cause, source }) => `${cause} ${source}`)
