import type { LucideIcon } from "lucide-react"
import type { ReactNode } from "react"
import type { May } from "../api/caller.js"

/** One entry of the navigation, and the screens below it. */
export interface Section {
  readonly name: string
  readonly icon: LucideIcon
  readonly isOpenTo: (may: May) => boolean
  /** By path, such as `/workloads/$id`. The navigation leads to the first. Each loads when it is first opened. */
  readonly screens: Readonly<Record<string, () => Promise<{ readonly default: () => ReactNode }>>>
  /** Shown beside the name, such as how many changes are pending. */
  readonly Badge?: () => ReactNode
}
