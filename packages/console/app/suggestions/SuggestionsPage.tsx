import type { ReactNode } from "react"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { PolicyPage } from "../policy/PolicyPage.js"
import { useWindow, WindowFields } from "../traffic/window.js"
import { LinkButton } from "../ui/Button.js"
import { Select, Tabs } from "../ui/fields.js"
import { counted, formatNumber, formatPercent } from "../ui/format.js"
import { labelIds, LabelPicker, useLabels } from "../ui/LabelPicker.js"
import { Empty, Failure, Loaded, Notice } from "../ui/states.js"
import { oneOf, useUrlState } from "../ui/url.js"
import { type Report, SetApart, Unlabelled } from "./leftovers.js"
import { type Question, Review } from "./Review.js"

const goals = { all: "Rules for all traffic", ransomware: "A first step against ransomware" }

/** Of each list. The server gives the recommended first. */
const mostListed = 300

const Summary = ({ num_days: days, flows, coverage, ...report }: Report): ReactNode => (
  <>
    <p className="muted">
      In {counted(days, "day")} of traffic, {counted(flows.allowed, "flow is", "flows are")} allowed already,{" "}
      {formatNumber(flows.recommended)} by the recommended rules, and {formatNumber(flows.for_review)} by those for
      review. {counted(flows.apart, "gets", "get")} no rule.
    </p>
    {days < 3 && (
      <Notice tone="warn">With fewer than three days, rare jobs are missed and monitoring may look like a scan.</Notice>
    )}
    {coverage && (
      <Notice tone="accent">
        Ransomware coverage is {formatPercent(coverage.before)}. With the recommended it is{" "}
        {formatPercent(coverage.after)}, and {formatPercent(coverage.once_selective)} once every host is in selective
        enforcement.
      </Notice>
    )}
    {Math.max(report.num_recommended + report.num_for_review, report.num_apart, report.num_unlabelled) > mostListed && (
      <Notice>
        The first {mostListed} of {counted(report.num_recommended + report.num_for_review, "suggestion")}, and of each
        other list, are shown. Apply some, or choose hosts, to see the rest.
      </Notice>
    )}
  </>
)

const Lists = ({ report, question }: { readonly report: Report; readonly question: Question }): ReactNode => {
  const [url, setUrl] = useUrlState<"tab">()
  const all = report.suggestions
  const lists = {
    recommended: { shown: all.filter((each) => each.is_recommended), none: "No rule is recommended." },
    review: {
      shown: all.filter((each) => !each.is_recommended && each.replaces === null),
      none: "Nothing is held for review."
    },
    narrowing: { shown: all.filter((each) => each.replaces !== null), none: "No rule could be narrowed." }
  }
  const tabs = {
    recommended: `Recommended (${lists.recommended.shown.length})`,
    review: `For review (${lists.review.shown.length})`,
    narrowing: `Could be narrowed (${lists.narrowing.shown.length})`,
    apart: `Set apart (${formatNumber(report.num_apart)})`,
    unlabelled: `Unlabelled hosts (${formatNumber(report.num_unlabelled)})`
  }
  const tab = oneOf(tabs, url.tab) ?? "recommended"
  return (
    <Tabs label="Kinds of suggestion" options={tabs} value={tab} onChange={(next) => setUrl({ tab: next })}>
      {tab === "apart" ? (
        <SetApart {...report} />
      ) : tab === "unlabelled" ? (
        <Unlabelled {...report} />
      ) : (
        <Review question={question} all={all} {...lists[tab]} />
      )}
    </Tabs>
  )
}

export default function SuggestionsPage(): ReactNode {
  const [url, setUrl] = useUrlState<"labels" | "goal">()
  const labels = useLabels(url.labels)
  const goal = oneOf(goals, url.goal) ?? "all"
  const question: Question = {
    ...useWindow(),
    ...(labels.data?.length ? { labels: labels.data.map(({ href }) => ({ href })) } : {}),
    ransomware: goal === "ransomware"
  }
  const found = useRead(
    ["suggestions", question],
    ({ signal }) => api.suggestions.suggest({ body: { ...question, max_results: mostListed }, signal }),
    { enabled: labels.isSuccess && !labels.isPlaceholderData }
  )
  return (
    <PolicyPage
      title="Suggestions"
      lead="The rules that recorded traffic needs and does not have. Scans, failed attempts and forbidden traffic get none."
      actions={<LinkButton to="/changes">Review the draft</LinkButton>}
    >
      <div className="filters">
        <Select label="Suggest" options={goals} value={goal} onChange={(next) => setUrl({ goal: next })} />
        <WindowFields />
        <LabelPicker
          label="Hosts"
          placeholder="All hosts"
          value={labels.data ?? []}
          onChange={(chosen) => setUrl({ labels: labelIds(chosen) || undefined })}
        />
      </div>
      {labels.error ? (
        <Failure error={labels.error} onRetry={labels.refetch} />
      ) : (
        <Loaded from={found} waiting="Reading the traffic…">
          {(report) =>
            Object.values(report.flows).every((count) => count === 0) && report.suggestions.length === 0 ? (
              <Empty title="No such traffic is recorded.">Import a flow log, or let agents report for a while.</Empty>
            ) : (
              <>
                <Summary {...report} />
                <Lists report={report} question={question} />
              </>
            )
          }
        </Loaded>
      )}
    </PolicyPage>
  )
}
