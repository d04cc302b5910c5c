import { AgentProtocol } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { using } from "../operations/using.js"
import { hrefOf } from "../wire/hrefs.js"
import { agentProtocolApi } from "./api.js"
import { credentialsOf } from "./credentials.js"

const use = using(AgentProtocol)

/** Google's load balancer ends a request at 30 seconds, so a longer wait is answered by then, and the agent asks again. */
const longestWaitSeconds = 25

/** A proxy that compresses a response weakens its tag, and a simple agent leaves the quotes out. */
const digestsIn = (header = ""): Array<string> =>
  header.split(",").flatMap((tag) => tag.trim().replace(/^W\//, "").replaceAll('"', "") || [])

export const agentProtocol = implement("agent_protocol", agentProtocolApi, {
  pair: ({ body, request }) =>
    Effect.map(
      use(({ pair }) => pair(body, credentialsOf(request))),
      ({ orgId, workload: id, ...credentials }) => {
        const ref = (kind: string) => ({ href: hrefOf({ orgId, version: "active" }, { kind, id }) })
        return { workload: ref("workload"), ven: ref("ven"), ...credentials }
      }
    ),
  heartbeat: ({ body }) => use(({ heartbeat }) => heartbeat(body)),
  policy: ({ query, request }) =>
    use(({ policy }) =>
      policy({
        ...query,
        waitSeconds: Math.min(query.waitSeconds ?? 0, longestWaitSeconds),
        known: digestsIn(request.headers["if-none-match"])
      })
    ),
  offer: () => use(({ offer }) => offer()),
  status: ({ body }) => use(({ reportStatus }) => reportStatus(body))
})
