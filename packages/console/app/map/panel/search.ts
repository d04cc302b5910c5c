import { idOf } from "../../api/client.js"
import { writeTerms } from "../../traffic/terms.js"
import type { Node, View } from "../drawing.js"

/** A node as the terms of a search for flows. No terms stand for the Internet, for a pod, or for the lack of a label. */
export const termsFor = ({ question }: View, node: Node | undefined): string | undefined => {
  if (node?.workload) return writeTerms([`workload:${idOf(node.workload)}`])
  if (node?.ip_list) return writeTerms([`list:${idOf(node.ip_list)}`])
  if (node?.kind === "address" || node?.kind === "network") return writeTerms([`address:${node.name}`])
  return node?.kind === "group" && node.labels.length === question.by.length
    ? writeTerms(node.labels.map((label) => `label:${idOf(label)}`))
    : undefined
}
