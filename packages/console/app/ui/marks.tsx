// The small things that mean the same on every screen. Each differs by shape and word as well as by colour.
import { Link } from "@tanstack/react-router"
import {
  Ban,
  Check,
  CircleHelp,
  CirclePause,
  Copy,
  Eye,
  type LucideIcon,
  ShieldCheck,
  ShieldHalf,
  TriangleAlert
} from "lucide-react"
import type { ReactNode } from "react"
import { idOf } from "../api/client.js"
import { Button } from "./Button.js"
import { formatAge, formatMoment } from "./format.js"
import type { Tone } from "./states.js"
import { toast } from "./toasts.js"

export interface Look {
  readonly text: string
  readonly tone: Tone
  readonly icon?: LucideIcon
}

export const Badge = ({ text, tone, icon: Icon }: Look): ReactNode => (
  <span className="badge" data-tone={tone}>
    {Icon && <Icon aria-hidden />}
    {text}
  </span>
)

export const verdicts = {
  allowed: { text: "Allowed", tone: "good", icon: Check },
  potentially_blocked: { text: "Potentially blocked", tone: "warn", icon: TriangleAlert },
  blocked: { text: "Blocked", tone: "bad", icon: Ban },
  unknown: { text: "Unknown", tone: "neutral", icon: CircleHelp }
} satisfies Record<string, Look>

export const modes = {
  idle: { text: "Idle", tone: "neutral", icon: CirclePause },
  visibility_only: { text: "Visibility only", tone: "neutral", icon: Eye },
  selective: { text: "Selective", tone: "accent", icon: ShieldHalf },
  full: { text: "Full", tone: "good", icon: ShieldCheck }
} satisfies Record<string, Look>

export const severities = {
  critical: { text: "Critical", tone: "bad" },
  high: { text: "High", tone: "warn" },
  medium: { text: "Medium", tone: "accent" },
  low: { text: "Low", tone: "neutral" },
  fully_protected: { text: "Protected", tone: "good" }
} satisfies Record<string, Look>

export interface Label {
  readonly href: string
  readonly key: string
  readonly value: string
}

export const Pill = ({ kind, text }: { readonly kind?: string | undefined; readonly text: string }): ReactNode => (
  <span className="pill">
    {kind && <span className="muted">{kind}</span>} <span>{text}</span>
  </span>
)

export const Labels = ({ labels }: { readonly labels: ReadonlyArray<Omit<Label, "href">> }): ReactNode => (
  <span className="pills">
    {labels.length === 0 && <span className="muted">No labels</span>}
    {labels
      .toSorted((a, b) => a.key.localeCompare(b.key))
      .map(({ key, value }) => (
        <Pill key={`${key}=${value}`} kind={key} text={value} />
      ))}
  </span>
)

export const WorkloadLink = ({
  workload
}: {
  readonly workload: { readonly href: string; readonly name: string | null; readonly hostname?: string | null }
}): ReactNode => (
  <Link to={`/workloads/${idOf(workload)}`}>{workload.name || workload.hostname || "Unnamed workload"}</Link>
)

export const Time = ({ at }: { readonly at: string }): ReactNode => (
  <time className="nowrap" dateTime={at} title={formatMoment(at)}>
    {formatAge(at)}
  </time>
)

const copy = async (text: string): Promise<void> => navigator.clipboard.writeText(text)

/** Text to take elsewhere, such as a command or a secret. */
export const Copyable = ({ what, text }: { readonly what: string; readonly text: string }): ReactNode => (
  <div className="copyable">
    <pre>{text}</pre>
    <Button
      variant="quiet"
      icon={Copy}
      aria-label={`Copy ${what}`}
      onPress={() =>
        void copy(text).then(
          () => toast("Copied."),
          () => toast("The browser does not allow copying here. Select the text instead.", "warn")
        )
      }
    />
  </div>
)
