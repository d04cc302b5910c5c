import type { UseQueryResult } from "@tanstack/react-query"
import { CircleAlert, CircleCheck, Inbox, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react"
import type { ReactNode } from "react"
import { messageOf } from "../api/problems.js"
import { Button } from "./Button.js"

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad"

const icons: Readonly<Record<Tone, LucideIcon>> = {
  neutral: Info,
  accent: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert
}

export const Notice = ({
  tone = "neutral",
  children
}: {
  readonly tone?: Tone
  readonly children: ReactNode
}): ReactNode => {
  const Icon = icons[tone]
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon aria-hidden />
      <div>{children}</div>
    </div>
  )
}

export const Spinner = ({ text = "Loading…" }: { readonly text?: string }): ReactNode => (
  <div className="state" role="status" aria-busy>
    <LoaderCircle className="spin" aria-hidden />
    <p className="muted">{text}</p>
  </div>
)

interface EmptyProps {
  readonly title: string
  readonly icon?: LucideIcon
  /** What to do about it. */
  readonly action?: ReactNode
  readonly children?: ReactNode
}

export const Empty = ({ title, icon: Icon = Inbox, action, children }: EmptyProps): ReactNode => (
  <div className="state">
    <Icon aria-hidden />
    <strong>{title}</strong>
    {children && <p className="muted">{children}</p>}
    {action}
  </div>
)

export const Failure = ({
  error,
  onRetry
}: {
  readonly error: unknown
  readonly onRetry: () => unknown
}): ReactNode => (
  <Notice tone="bad">
    <div className="row spread">
      {messageOf(error)}
      <Button onPress={() => void onRetry()}>Try again</Button>
    </div>
  </Notice>
)

interface LoadedProps<A> {
  readonly from: UseQueryResult<A>
  readonly waiting?: string
  readonly children: (data: A) => ReactNode
}

/** Shows an answer, or that it is on its way, or why it failed. What it has shown stays, with any form in it, if a later read fails. */
export const Loaded = <A,>({ from: { data, error, refetch }, waiting, children }: LoadedProps<A>): ReactNode => (
  <>
    {error && <Failure error={error} onRetry={refetch} />}
    {data !== undefined ? children(data) : !error && <Spinner text={waiting} />}
  </>
)
