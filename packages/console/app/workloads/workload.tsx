import type { ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { counted, formatNumber } from "../ui/format.js"

export type Workload = Reply<"workloads", "get">

/** A dialog that acts on some hosts. */
export interface HostsProps {
  readonly hosts: ReadonlyArray<Workload>
  readonly onClose: () => void
  readonly onDone: () => void
}

export const nameOf = ({ name, hostname }: Workload): string => name || hostname || "Unnamed workload"

export const mayEdit = ({ caps }: Workload): boolean => caps.includes("write")

export const referencesTo = (records: ReadonlyArray<{ readonly href: string }>): Array<{ href: string }> =>
  records.map(({ href }) => ({ href }))

/** "web-1", "3 hosts". */
export const hostsText = (hosts: ReadonlyArray<Workload>): string =>
  hosts.length === 1 && hosts[0] ? nameOf(hosts[0]) : counted(hosts.length, "host")

const mostNamed = 12

/** Says whom an action on several hosts affects. */
export const HostNames = ({ hosts }: Pick<HostsProps, "hosts">): ReactNode =>
  hosts.length > 1 && (
    <p className="muted host-names">
      {hosts.slice(0, mostNamed).map(nameOf).join(", ")}
      {hosts.length > mostNamed && ` and ${formatNumber(hosts.length - mostNamed)} more`}
    </p>
  )
