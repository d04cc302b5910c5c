import type { ReactNode } from "react"
import { LinkButton } from "../ui/Button.js"
import { Card } from "../ui/Page.js"

const steps = [
  {
    title: "Import your hosts",
    advice: "A spreadsheet with a name, an address and labels for each. You see every change before it is made.",
    way: { children: "Import a spreadsheet", to: "/import", variant: "primary" }
  },
  {
    title: "Import their traffic",
    advice:
      "Flow logs of AWS, Azure, GCP, Zeek or nfdump, or any CSV with a header. The map and the suggested rules come from these.",
    way: { children: "Import a flow log", to: "/import", search: { kind: "flows" } }
  },
  {
    title: "Pair an agent on each host",
    advice: "You get a line to paste there. The agent blocks nothing until you say so.",
    way: { children: "Make a pairing key", to: "/workloads", search: { pair: "true" } }
  }
] as const

export const FirstSteps = (): ReactNode => (
  <Card title="There are no workloads yet">
    <ol className="steps">
      {steps.map(({ title, advice, way }, index) => (
        <li key={title}>
          <div className="row spread">
            <div>
              <strong>
                {index + 1}. {title}
              </strong>
              <p className="muted">{advice}</p>
            </div>
            <LinkButton {...way} />
          </div>
        </li>
      ))}
    </ol>
  </Card>
)
