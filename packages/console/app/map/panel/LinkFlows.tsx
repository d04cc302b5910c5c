import { type ReactNode, useState } from "react"
import { api, type Body, type Reply } from "../../api/client.js"
import { useRead } from "../../api/queries.js"
import { Explanation, type Question } from "../../policy/Explanation.js"
import { readPorts } from "../../policy/ports.js"
import { counted, formatNumber } from "../../ui/format.js"
import { Gradually } from "../../ui/Gradually.js"
import { Badge, Time, verdicts } from "../../ui/marks.js"
import { Loaded } from "../../ui/states.js"
import { type Policy, worstFirst } from "../drawing.js"

type Flow = Reply<"trafficMap", "flowsOfLink">["flows"][number]

/** Nothing can be asked about a host outside the caller's scope, which has no address here. */
const questionOf = ({ source, destination, service }: Flow): Question | undefined => {
  if (source.address === null || destination.address === null) return undefined
  // A protocol without a name is written as its number.
  const ports = readPorts(service.replace(/^\d/, "proto/$&"))
  return {
    ...(source.workload ? { src_workload: source.workload.href } : { src_external_ip: source.address }),
    ...(destination.workload ? { dst_workload: destination.workload.href } : { dst_external_ip: destination.address }),
    protocol: ports?.proto,
    port: ports?.port ?? undefined,
    icmp_type: ports?.icmp_type ?? undefined,
    icmp_code: ports?.icmp_code ?? undefined
  }
}

const nameOf = ({ name, address }: Flow["source"]): string => name ?? address ?? "a host outside your scope"

const causeOf = ({ decision, rules }: Flow["active"]): string => {
  const names = [...new Set(rules.map(({ name }) => (name === null ? "a rule outside your scope" : `“${name}”`)))]
  if (names.length > 0) return `${decision === "allowed" ? "Allowed" : "Denied"} by ${names.join(" and ")}.`
  if (decision === "unknown") return "No policy applies to it."
  return decision === "allowed" ? "It needs no rule." : "No rule allows it."
}

const outcomes = { made: "", unanswered: " It was never answered.", blocked: " It was blocked when it was recorded." }

const FlowItem = ({
  flow,
  policy,
  isFirst
}: {
  readonly flow: Flow
  readonly policy: Policy
  readonly isFirst: boolean
}): ReactNode => {
  const [isOpen, setOpen] = useState(isFirst)
  const question = questionOf(flow)
  return (
    <li>
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span>
          {nameOf(flow.source)} <span className="name">→ {nameOf(flow.destination)}</span>{" "}
          <span className="muted small">
            {flow.service} · {counted(flow.connections, "connection")}
          </span>
        </span>
        <Badge {...verdicts[flow[policy].decision]} />
      </button>
      {isOpen && (
        <section className="stack tight">
          <p>
            <strong>{causeOf(flow[policy])}</strong> Seen on {counted(flow.days, "day")}, last{" "}
            <Time at={flow.last_seen} />.{outcomes[flow.outcome]}
          </p>
          {question && <Explanation question={question} version={policy} />}
        </section>
      )}
    </li>
  )
}

/** The flows of a link, the worst first. Each opens to say why it gets its verdict. */
export const LinkFlows = ({
  body,
  policy
}: {
  readonly body: Body<"trafficMap", "flowsOfLink">
  readonly policy: Policy
}): ReactNode => {
  const found = useRead(["link flows", body], ({ signal }) => api.trafficMap.flowsOfLink({ body, signal }))
  const rank = (flow: Flow): number => worstFirst.indexOf(flow[policy].decision)
  return (
    <Loaded from={found}>
      {({ flows, num_flows }) => (
        <>
          <Gradually items={flows.toSorted((a, b) => rank(a) - rank(b))} first={10}>
            {(shown) => (
              <ul className="map-list" aria-label="Flows">
                {shown.map((flow, index) => (
                  <FlowItem key={`${policy} ${index}`} flow={flow} policy={policy} isFirst={index === 0} />
                ))}
              </ul>
            )}
          </Gradually>
          {num_flows > flows.length && (
            <p className="muted small">
              These are the busiest {formatNumber(flows.length)} of {counted(num_flows, "flow")}.
            </p>
          )}
        </>
      )}
    </Loaded>
  )
}
