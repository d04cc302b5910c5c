import { IpBlock } from "@firebreak/core/internal"
import { Option, Schema } from "effect"

/** How the text of a flag becomes a value. */
export interface Syntax<A> {
  /** What stands for the value in the help. A switch takes no value, and has none. */
  readonly placeholder: string | null
  /** Completes the sentence "It must be ...". */
  readonly expected: string
  /** The only words that it takes, for a shell to offer. */
  readonly choices?: ReadonlyArray<string>
  readonly parse: (text: string) => Option.Option<A>
}

export interface Flag<A> extends Syntax<A> {
  readonly help: string
  readonly fallback: A
  /** The flag may be given several times, and its value is then the lists of all of them, joined. */
  readonly isRepeated?: boolean
  /** A letter that stands for it, as in `-m`. */
  readonly short?: string
}

/** Flags by their names in camel case: `dataDir` is `--data-dir`, and also the variable `FIREBREAK_DATA_DIR`. */
export type Flags = Readonly<Record<string, Flag<unknown>>>

export type Values<F extends Flags> = { readonly [K in keyof F]: F[K]["fallback"] }

export const optionOf = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)

export const variableOf = (key: string): string => `FIREBREAK_${optionOf(key).replaceAll("-", "_").toUpperCase()}`

/** The flag as the help shows it, such as `-m, --message TEXT`. */
export const spellingOf = (key: string, { short, placeholder }: Flag<unknown>): string =>
  [short && `-${short},`, `--${optionOf(key)}`, placeholder].filter(Boolean).join(" ")

export const text = (placeholder: string): Syntax<string> => ({
  placeholder,
  expected: "some text",
  parse: Option.liftPredicate((value: string) => value !== "")
})

export const wholeNumber = (placeholder: string, min: number, max = Number.MAX_SAFE_INTEGER): Syntax<number> => ({
  placeholder,
  expected: `a whole number from ${min}${max < Number.MAX_SAFE_INTEGER ? ` to ${max}` : ""}`,
  parse: (value) =>
    Option.liftPredicate(Number(value), (number) => /^\d+$/.test(value) && min <= number && number <= max)
})

export const oneOf = <const Word extends string>(placeholder: string, words: ReadonlyArray<Word>): Syntax<Word> => ({
  placeholder,
  expected: `one of ${words.join(", ")}`,
  choices: words,
  parse: (value) => Option.fromNullable(words.find((word) => word === value.toLowerCase()))
})

export const origin: Syntax<URL> = {
  placeholder: "URL",
  expected: "an https:// or http:// URL with only a host and a port, such as https://firebreak.example.com:8443",
  parse: (value) =>
    Option.filter(
      Option.liftThrowable(() => new URL(value))(),
      (url) => /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`
    )
}

export const networks: Syntax<ReadonlyArray<string>> = {
  placeholder: "CIDRS",
  expected: "IP addresses or CIDR blocks with commas between them, such as 10.0.0.0/8,fd00::/8",
  parse: (value) =>
    Option.liftPredicate(
      value.split(",").map((block) => block.trim()),
      (blocks) => blocks.every(Schema.is(IpBlock))
    )
}

export const optional = <A>(syntax: Syntax<A>, help: string): Flag<A | null> => ({ ...syntax, help, fallback: null })

export const withDefault = <A>(syntax: Syntax<A>, fallback: A, help: string): Flag<A> => ({
  ...syntax,
  help: `${help} (default: ${String(fallback)})`,
  fallback
})

export const repeated = <A>(syntax: Syntax<A>, help: string): Flag<ReadonlyArray<A>> => ({
  ...syntax,
  parse: (value) => Option.map(syntax.parse(value), (item) => [item]),
  help: `${help} (may be repeated)`,
  fallback: [],
  isRepeated: true
})

const truthValues = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false]
])

export const toggle = (help: string): Flag<boolean> => ({
  placeholder: null,
  expected: "true, false, 1 or 0",
  parse: (value) => Option.fromNullable(truthValues.get(value.toLowerCase())),
  help,
  fallback: false
})
