// A rule's sides as a reader says them who has never seen a policy file.
import { Array as Arr } from "effect"
import type { Selector, Side } from "../../records/notation/model.js"
import { anyName } from "../../records/notation/Names.js"

const phrases = new Map([
  ["all", "all workloads"],
  ["containerHost", "the container host"],
  [`ipList:${anyName}`, "any address"]
])

const termWords = (term: string): string => term.replace(/^!?[@=]?/, (marks) => (marks.startsWith("!") ? "not " : ""))

const selectorWords = (selector: Selector): string =>
  Object.entries(selector)
    .map(([key, terms]) => {
      const [taken, excluded] = Arr.partition(Arr.ensure(terms), (term) => term.startsWith("!"))
      const parts = [taken.map(termWords).join(" or "), ...excluded.map(termWords)]
      return `${key}: ${parts.filter((part) => part !== "").join(" and ")}`
    })
    .join(", ")

export const sideWords = (side: Side): string =>
  Arr.ensure<string | Selector>(side)
    .map((actor) =>
      typeof actor === "string" ? (phrases.get(actor) ?? actor.slice(actor.indexOf(":") + 1)) : selectorWords(actor)
    )
    .join("; ")
