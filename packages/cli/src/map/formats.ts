import { atOnce, writeCsv } from "@firebreak/core/internal"
import { counted, printable, table } from "../analysis/text.js"
import { type Drawing, type Link, namesIn, servicesText, sizeText, verdictText } from "./Drawing.js"

export const sharedText = ({
  node_name: node,
  side,
  service,
  num_hosts: hosts
}: Drawing["shared_services"][number]): string =>
  side === "destination"
    ? `${counted(hosts, "host")} use ${service} of ${node}`
    : `${node} reaches ${counted(hosts, "host")} on ${service}`

export const tableOf = (drawing: Drawing, isFolded: boolean): string => {
  const { links, shared_services: shared } = drawing
  if (drawing.num_links + shared.length === 0)
    return "No such traffic is recorded. Import flows, or let agents report for a while."
  const nameOf = namesIn(drawing)
  const rows = links
    .map((link) => [
      nameOf(link.source),
      nameOf(link.destination),
      servicesText(link, 4),
      link.connections.toLocaleString("en"),
      link.attempts === 0
        ? link.flows.toLocaleString("en")
        : `${link.flows.toLocaleString("en")} (${link.attempts.toLocaleString("en")} failed)`,
      link.last_seen.slice(0, 16).replace("T", " "),
      verdictText(link, link.active),
      verdictText(link, link.draft)
    ])
    .sort(([a = "", b = ""], [c = "", d = ""]) => a.localeCompare(c, "en") || b.localeCompare(d, "en"))
  const sharedRows = shared.map((each) => [
    sharedText(each),
    verdictText(each, each.active),
    verdictText(each, each.draft)
  ])
  const heading = isFolded ? "Shared services, left out above:" : "Shared services, which --fold-shared leaves out:"
  return [
    table([["FROM", "TO", "SERVICES", "CONNECTIONS", "FLOWS", "LAST SEEN", "ACTIVE", "DRAFT"], ...rows]),
    ...(shared.length === 0 ? [] : [`${heading}\n${table([["SERVICE", "ACTIVE", "DRAFT"], ...sharedRows])}`])
  ].join("\n\n")
}

export const csvOf = (drawing: Drawing): string => {
  const nameOf = namesIn(drawing)
  const header = [
    "source",
    "destination",
    "services",
    "connections",
    "flows",
    "failed_flows",
    "last_seen",
    "active",
    "draft",
    "flows_allowed_by_active",
    "flows_allowed_by_draft"
  ]
  const rows = drawing.links.map((link) => [
    nameOf(link.source),
    nameOf(link.destination),
    servicesText(link, Infinity),
    ...[link.connections, link.flows, link.attempts].map(String),
    link.last_seen,
    link.active.decision,
    link.draft.decision,
    ...[link.active.allowed, link.draft.allowed].map(String)
  ])
  const bytes = Buffer.concat(atOnce(writeCsv([header, ...rows])))
  return bytes.toString().replace(/\r\n$/, "")
}

/** Mermaid reads HTML, Markdown and its own syntax inside quotes, so all but the plainest characters become entities. */
const mermaidText = (text: string): string =>
  printable(text).replace(/[^\p{L}\p{N} ./+-]/gu, (character) => `#${character.codePointAt(0)};`)

export const colours = { allowed: "#1a7f37", potentially_blocked: "#b35c00", blocked: "#cf222e", unknown: "#6e7781" }

const arrows = { allowed: "-->", potentially_blocked: "-.->", blocked: "--x", unknown: "-->" }

/** A line shows the active policy's worst verdict. Words say where that is only a part's, and where the draft's differs. */
export const linkCaption = (link: Link): Array<string> => {
  const [active, draft] = [verdictText(link, link.active), verdictText(link, link.draft)]
  const isMixed = link.active.allowed > 0 && link.active.decision !== "allowed"
  return [servicesText(link, 2), ...(isMixed ? [active] : []), ...(active === draft ? [] : [`draft: ${draft}`])]
}

export const mermaidOf = ({ nodes, links }: Drawing): string => {
  const ids = new Map(nodes.map(({ key }, index) => [key, `n${index}`]))
  const boxes = nodes.map((node) => {
    const label = `"${[node.name, ...sizeText(node)].map(mermaidText).join("<br/>")}"`
    return `  ${ids.get(node.key)}${node.kind === "group" || node.kind === "host" ? `[${label}]` : `([${label}])`}`
  })
  const edges = links.map((link) => {
    const label = linkCaption(link).map(mermaidText).join("<br/>")
    return `  ${ids.get(link.source)} ${arrows[link.active.decision]}|"${label}"| ${ids.get(link.destination)}`
  })
  const styles = Object.entries(colours).flatMap(([verdict, colour]) => {
    const numbers = links.flatMap(({ active }, index) => (active.decision === verdict ? index : []))
    return numbers.length === 0 ? [] : `  linkStyle ${numbers.join()} stroke:${colour};`
  })
  return ["flowchart LR", ...boxes, ...edges, ...styles].join("\n")
}
