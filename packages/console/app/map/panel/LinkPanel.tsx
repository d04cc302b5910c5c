import { Link as RouterLink } from "@tanstack/react-router"
import { ArrowRight } from "lucide-react"
import type { ReactNode } from "react"
import { useWindowSearch } from "../../traffic/window.js"
import { counted, formatNumber } from "../../ui/format.js"
import { Badge, Time } from "../../ui/marks.js"
import { Facts } from "../../ui/Page.js"
import { type Choice, isChanged, type Link, type LinkQuestion, lookOf, type View } from "../drawing.js"
import { LinkFlows } from "./LinkFlows.js"
import { LinkRules } from "./LinkRules.js"
import { Panel, Part, UseLine } from "./Panel.js"
import { termsFor } from "./search.js"

interface Props {
  readonly view: View
  readonly link: Link
  readonly onChoose: (choice: Choice) => void
}

export const LinkPanel = ({ view, link, onChoose }: Props): ReactNode => {
  const { source, destination, services, num_services, draft } = link
  const { question, policy, nameOf, nodeOf } = view
  const body: LinkQuestion = {
    ...question.traffic,
    link: { by: question.by, open: question.open, source, destination }
  }
  const [from, to] = [source, destination].map((key) => termsFor(view, nodeOf(key)))
  const window = useWindowSearch()
  const end = (node: string): ReactNode => (
    <button type="button" className="map-name" onClick={() => onChoose({ node })}>
      {nameOf(node)}
    </button>
  )
  return (
    <Panel
      kind={source === destination ? "Traffic within" : "Link"}
      title={
        <>
          {end(source)}
          {source !== destination && (
            <>
              {" "}
              <ArrowRight role="img" aria-label="to" /> {end(destination)}
            </>
          )}
        </>
      }
      onClose={() => onChoose(undefined)}
    >
      <Part>
        <Facts
          facts={{
            "Active policy": <Badge {...lookOf(link, "active")} />,
            Draft: (
              <span className="row">
                <Badge {...lookOf(link, "draft")} />
                {isChanged(link) && <RouterLink to="/changes">Pending</RouterLink>}
              </span>
            ),
            Connections: (
              <>
                {formatNumber(link.connections)}, last <Time at={link.last_seen} />
              </>
            ),
            Service:
              num_services === 1 && services.map(({ service, name }) => [service, name].filter(Boolean).join(" · "))
          }}
        />
      </Part>
      {num_services > 1 && (
        <Part title="Services">
          <ul className="map-list" aria-label="Services">
            {services.map((use) => (
              <li key={use.service}>
                <div>
                  <UseLine use={use} policy={policy} note={counted(use.connections, "connection")}>
                    <span className="mono">{use.service}</span> {use.name}
                  </UseLine>
                </div>
              </li>
            ))}
          </ul>
          {num_services > services.length && (
            <p className="muted small">And {counted(num_services - services.length, "less busy service")}.</p>
          )}
        </Part>
      )}
      {draft.blocked + draft.potentially_blocked > 0 && (
        <Part title="To allow it">
          <LinkRules body={body} />
        </Part>
      )}
      <Part title="Flows, and why">
        <LinkFlows body={{ ...body, fold_shared: question.isFolded }} policy={policy} />
        {from && to && (
          <RouterLink to="/traffic" search={{ ...window, from, to }}>
            Search and download these flows
          </RouterLink>
        )}
      </Part>
    </Panel>
  )
}
