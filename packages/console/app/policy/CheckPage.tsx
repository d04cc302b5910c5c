import { ArrowLeftRight, Route } from "lucide-react"
import type { ReactNode } from "react"
import { useCaller } from "../api/caller.js"
import { idOf } from "../api/client.js"
import { statusOf } from "../api/problems.js"
import { Button } from "../ui/Button.js"
import { verdicts } from "../ui/marks.js"
import { Card } from "../ui/Page.js"
import { Picker } from "../ui/Picker.js"
import { Empty, Notice } from "../ui/states.js"
import { useUrlState } from "../ui/url.js"
import { isAddress, isDomainName } from "./addresses.js"
import { Explanation, type Question, useExplanation } from "./Explanation.js"
import { useNames } from "./names.js"
import { searchWorkloads, ServicePicker } from "./pickers.js"
import { PolicyPage } from "./PolicyPage.js"
import { readPorts, writePorts } from "./ports.js"
import { isNamed, type RuleService } from "./RuleSentence.js"

// In the URL an end is a workload's id, an address or a domain name, and the traffic is a service's id or a port.

const isWorkloadId = (end: string): boolean => /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.test(end)

const useOrgHref = (): string => useCaller().org.href

const EndPicker = ({
  label,
  takesNames,
  value,
  onChange
}: {
  readonly label: string
  readonly takesNames?: boolean
  readonly value: string | undefined
  readonly onChange: (end: string | undefined) => void
}): ReactNode => {
  const org = useOrgHref()
  const refTo = (id: string) => ({ href: `${org}/workloads/${id}` })
  const ends = value === undefined ? [] : [value]
  const { nameOf } = useNames(ends.filter(isWorkloadId).map(refTo))
  return (
    <Picker<string>
      label={label}
      placeholder={takesNames ? "A workload, address or domain name" : "A workload or an address"}
      value={ends}
      onChange={(picked) => onChange(picked.at(-1))}
      describe={(end) =>
        isWorkloadId(end)
          ? { id: end, text: nameOf(refTo(end)).text }
          : { id: end, kind: isAddress(end) ? "address" : "domain name", text: end }
      }
      search={async (text, signal) =>
        isAddress(text)
          ? [text]
          : [...(await searchWorkloads(text, signal)).map(idOf), ...(takesNames && isDomainName(text) ? [text] : [])]
      }
      searchKey={["ends", takesNames]}
    />
  )
}

const questionOf = (org: string, from: string, to: string, on: RuleService): Question => ({
  ...(isWorkloadId(from) ? { src_workload: `${org}/workloads/${from}` } : { src_external_ip: from }),
  ...(isWorkloadId(to)
    ? { dst_workload: `${org}/workloads/${to}` }
    : isAddress(to)
      ? { dst_external_ip: to }
      : { fqdn: to }),
  ...(isNamed(on)
    ? { service: on.href }
    : {
        protocol: on.proto,
        port: on.port ?? undefined,
        icmp_type: on.icmp_type ?? undefined,
        icmp_code: on.icmp_code ?? undefined
      })
})

const serviceIn = (org: string, on = ""): RuleService | undefined => {
  if (/^\d+$/.test(on)) return { href: `${org}/sec_policy/draft/services/${on}` }
  const entry = readPorts(on)
  return entry?.to_port === undefined ? entry : undefined
}

const Answers = ({ question }: { readonly question: Question }): ReactNode => {
  const active = useExplanation({ question, version: "active" })
  const draft = useExplanation({ question, version: "draft" })
  if (statusOf(draft.error) === 403) return <Notice tone="warn">One of the two ends must be in your scope.</Notice>
  const [now, then] = [active.data?.policy_decision, draft.data?.policy_decision]
  // A service that has not been provisioned is unknown to the active policy.
  const isOnlyInDraft = question.service !== undefined && then !== undefined && statusOf(active.error) === 406
  return (
    <>
      {now && then && now !== then && (
        <Notice tone="warn">
          Provisioning the draft would change this from <strong>{verdicts[now].text.toLowerCase()}</strong> to{" "}
          <strong>{verdicts[then].text.toLowerCase()}</strong>.
        </Notice>
      )}
      <div className="columns">
        <Card title="Under the active policy">
          {isOnlyInDraft ? (
            <p className="muted">
              The active policy does not have this service as the draft has it. Ask about a port instead.
            </p>
          ) : (
            <Explanation question={question} version="active" />
          )}
        </Card>
        <Card title="Under the draft">
          <Explanation question={question} version="draft" />
        </Card>
      </div>
    </>
  )
}

export default function CheckPage(): ReactNode {
  const [{ from, to, on }, setUrl] = useUrlState<"from" | "to" | "on">()
  const org = useOrgHref()
  const service = serviceIn(org, on)
  return (
    <PolicyPage
      title="Check a connection"
      lead="Can A reach B? The answer is what the hosts would do with the packets."
    >
      <div className="card question">
        <EndPicker label="From" value={from} onChange={(from) => setUrl({ from })} />
        <Button
          variant="quiet"
          icon={ArrowLeftRight}
          aria-label="Swap the two ends"
          isDisabled={to !== undefined && !isWorkloadId(to) && !isAddress(to)}
          onPress={() => setUrl({ from: to, to: from })}
        />
        <EndPicker label="To" takesNames value={to} onChange={(to) => setUrl({ to })} />
        <ServicePicker
          label="On"
          name="on"
          takes="packets"
          value={service === undefined ? [] : [service]}
          onChange={(picked) => {
            const last = picked.at(-1)
            setUrl({ on: last && (isNamed(last) ? idOf(last) : writePorts(last)) })
          }}
        />
      </div>
      {from && to && service ? (
        <Answers question={questionOf(org, from, to, service)} />
      ) : (
        <Empty title="Choose both ends, and a port or a service." icon={Route}>
          You get the verdict of each end with its reason, under the active policy and under the draft.
        </Empty>
      )}
    </PolicyPage>
  )
}
