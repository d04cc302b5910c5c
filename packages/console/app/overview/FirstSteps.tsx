import type { ReactNode } from "react"
import { Copyable } from "../ui/marks.js"
import { Card } from "../ui/Page.js"

const steps = [
  [
    "Import your hosts",
    "A spreadsheet with a name, an address and labels for each.",
    "firebreak import workloads hosts.csv"
  ],
  [
    "Import their traffic",
    "Flow logs of AWS, Azure, GCP, Zeek or nfdump, or any CSV with a header.",
    "firebreak import flows logs/"
  ],
  [
    "Pair an agent on each host",
    "This prints the line to paste there. The agent blocks nothing until you say so.",
    "firebreak pairing-key"
  ]
] as const

export const FirstSteps = (): ReactNode => (
  <Card title="There are no workloads yet">
    <ol className="steps">
      {steps.map(([title, advice, command], index) => (
        <li key={title}>
          <strong>
            {index + 1}. {title}
          </strong>
          <span className="muted">{advice}</span>
          <Copyable what={`the command of step ${index + 1}`} text={command} />
        </li>
      ))}
    </ol>
  </Card>
)
