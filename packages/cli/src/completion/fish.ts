import type { Branch, Completions, Leaf, Offer } from "./model.js"

const quoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`

const offering = (offer: Offer): string => {
  if (offer === "file") return "-F"
  return `-f -a ${quoted(offer === "folder" ? "(__fish_complete_directories (commandline -ct))" : offer.join(" "))}`
}

const when = (test: string, words: string): string => `complete -c firebreak -n ${quoted(`${test} "${words}"`)}`

const branch = ({ after, next }: Branch): Array<string> =>
  next.map(({ word, summary }) => `${when("__firebreak_after", after)} -a ${word} -d ${quoted(summary)}`)

const leaf = ({ name, options, operands }: Leaf): Array<string> =>
  [
    offering(operands),
    ...options.map(({ long, short, help, value }) =>
      [`-l ${long}`, short && `-s ${short}`, value && `-r ${offering(value.offer)}`, `-d ${quoted(help)}`]
        .filter(Boolean)
        .join(" ")
    )
  ].map((rest) => `${when("__firebreak_in", name)} ${rest}`)

export const fishScript = ({ branches, leaves }: Completions): string => `function __firebreak_after
    set -l words (commandline -opc)
    set -e words[1]
    test "$words" = "$argv"
end

function __firebreak_in
    set -l words (commandline -opc)
    set -e words[1]
    for name in ${leaves.map(({ name }) => quoted(name)).join(" ")}
        if string match -q -- "$name *" "$words "
            test "$name" = "$argv"
            return
        end
    end
    return 1
end

complete -c firebreak -f
${when("__firebreak_after", "")} -l help
${when("__firebreak_after", "")} -l version
${[...branches.flatMap(branch), ...leaves.flatMap(leaf)].join("\n")}`
