import type { Branch, Completions, Leaf, Offer, Option } from "./model.js"

const offering = (offer: Offer): string =>
  typeof offer === "string"
    ? `compopt -o filenames 2>/dev/null; _firebreak_offer -${offer === "file" ? "f" : "d"}`
    : `_firebreak_offer -W "${offer.join(" ")}"`

const spellings = ({ long, short }: Option): Array<string> => [`--${long}`, ...(short ? [`-${short}`] : [])]

const branch = ({ after, next }: Branch): string =>
  `    "${after} ") ${offering(next.map(({ word }) => word))}; return ;;`

const leaf = ({ name, options, operands }: Leaf): string =>
  [
    `    "${name} "*)`,
    '      case "$previous $current" in',
    ...options.flatMap((option) => {
      const patterns = spellings(option).map((spelling) => `"${spelling} "*`)
      return option.value ? `        ${patterns.join(" | ")}) ${offering(option.value.offer)} ;;` : []
    }),
    `        *" -"*) ${offering(options.map(({ long }) => `--${long}`))} ;;`,
    `        *) ${offering(operands)} ;;`,
    "      esac ;;"
  ].join("\n")

export const bashScript = ({ branches, leaves }: Completions): string => `_firebreak_offer() {
  local word
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen "$@" -- "$current")
}

_firebreak() {
  local IFS=$' \\t\\n' current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD - 1]}
  local before="\${COMP_WORDS[*]:1:COMP_CWORD-1} "
  # Bash makes three words of --flag=value.
  if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD - 2]}; fi
  COMPREPLY=()
  [[ $current == -* ]] || case $before in
${branches.map(branch).join("\n")}
  esac
  case $before in
${leaves.map(leaf).join("\n")}
    " ") ${offering(["--help", "--version"])} ;;
  esac
}

complete -F _firebreak firebreak`
