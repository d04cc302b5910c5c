import { shellWord } from "@firebreak/core/internal"
import type { Branch, Completions, Leaf, Offer, Option } from "./model.js"

const actionOf = (offer: Offer): string => {
  if (typeof offer === "string") return offer === "file" ? "_files" : "_files -/"
  return offer.length === 0 ? " " : `(${offer.join(" ")})`
}

const escaped = (text: string): string => text.replace(/[\\[\]:]/g, "\\$&")

const specsOf = ({ long, short, help, isRepeated, value }: Option): Array<string> => {
  const spellings = [`--${long}${value ? "=" : ""}`, ...(short ? [`-${short}${value ? "+" : ""}`] : [])]
  const argument = value ? `:${escaped(value.placeholder)}:${actionOf(value.offer)}` : ""
  return spellings.map((spelling) => `${isRepeated ? "*" : ""}${spelling}[${escaped(help)}]${argument}`)
}

const lines = (words: ReadonlyArray<string>): string => words.map((word) => ` \\\n        ${shellWord(word)}`).join("")

const branch = ({ after, next }: Branch): string => `    "${after} ")
      local -a next=(${lines(next.map(({ word, summary }) => `${word}:${summary}`))})
      _describe command next
      return ;;`

const leaf = ({ name, options, operands }: Leaf): string => {
  const { length } = name.split(" ")
  return `    "${name} "*)
      shift ${length} words
      (( CURRENT -= ${length} ))
      _arguments${lines([...options.flatMap(specsOf), `*: :${operands.length === 0 ? "()" : actionOf(operands)}`])} ;;`
}

export const zshScript = ({ branches, leaves }: Completions): string => `#compdef firebreak

_firebreak() {
  local before="\${words[2,CURRENT-1]} "
  [[ $PREFIX == -* ]] || case $before in
${branches.map(branch).join("\n")}
  esac
  case $before in
${leaves.map(leaf).join("\n")}
    " ") compadd -- --help --version ;;
  esac
}

# The script is either found on fpath and called, or sourced.
if [[ $funcstack[1] == _firebreak ]]; then _firebreak "$@"; else compdef _firebreak firebreak; fi`
