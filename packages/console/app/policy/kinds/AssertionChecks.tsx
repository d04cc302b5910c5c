import { Check, CircleHelp, X } from "lucide-react"
import type { ReactNode } from "react"
import { api, type Reply } from "../../api/client.js"
import { messageOf } from "../../api/problems.js"
import { queryClient, useRead } from "../../api/queries.js"
import { Badge, type Look } from "../../ui/marks.js"

type Result = Reply<"assertions", "check">

let last: Promise<unknown> = Promise.resolve()

/** Each check searches the whole estate, so they are made in turn. It gives null for an assertion that has just been deleted. */
const check = (href: string, pversion: "active" | "draft", signal: AbortSignal): Promise<Result | null> => {
  const result = last.then(async () => {
    const all = await queryClient.fetchQuery({ queryKey: ["all assertions"], queryFn: () => api.assertions.list() })
    return all.some((each) => each.href === href) ? api.assertions.check({ href, query: { pversion }, signal }) : null
  })
  last = Promise.allSettled([result])
  return result
}

const statuses = {
  holds: { text: "Holds", tone: "good", icon: Check },
  broken: { text: "Broken", tone: "bad", icon: X },
  empty: { text: "Matches no pair of workloads", tone: "neutral", icon: CircleHelp }
} satisfies Record<string, Look>

const Outcome = ({ result, suffix = "" }: { readonly result: Result; readonly suffix?: string }): ReactNode => (
  <p className="outcome small">
    <Badge {...statuses[result.status]} text={statuses[result.status].text + suffix} />{" "}
    <span className="muted">{result.counter_example?.summary}</span>
  </p>
)

/** Whether an assertion holds under the active policy, and under the draft if that differs. */
export const AssertionChecks = ({ record: { href } }: { readonly record: { readonly href: string } }): ReactNode => {
  const { data, error } = useRead(["assertion checks", href], async ({ signal }) => ({
    active: await check(href, "active", signal),
    draft: await check(href, "draft", signal)
  }))
  if (error) return <p className="outcome small muted">It could not be checked. {messageOf(error)}</p>
  return data?.active && data.draft ? (
    <>
      <Outcome result={data.active} />
      {data.draft.status !== data.active.status && <Outcome result={data.draft} suffix=" under the draft" />}
    </>
  ) : (
    <p className="outcome small muted" aria-busy>
      Checking…
    </p>
  )
}
