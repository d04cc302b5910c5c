import { AgentProtocol } from "@firebreak/core"
import { Effect } from "effect"
import { type Handled, implement } from "../operations/Group.js"
import { hrefOf } from "../wire/hrefs.js"
import { agentProtocolApi } from "./api.js"

const use = <A>(call: (service: AgentProtocol) => Handled<A>): Handled<A> => Effect.flatMap(AgentProtocol, call)

export const agentProtocol = implement("agent_protocol", agentProtocolApi, {
  pair: ({ body }) =>
    Effect.map(
      use(({ pair }) => pair(body)),
      ({ orgId, workload: id, ...credentials }) => {
        const ref = (kind: string) => ({ href: hrefOf({ orgId, version: "active" }, { kind, id }) })
        return { workload: ref("workload"), ven: ref("ven"), ...credentials }
      }
    )
})
