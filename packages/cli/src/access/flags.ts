import { sourceFinder } from "@firebreak/core/schemas"
import { Either, Option } from "effect"
import { type Flag, optional, type Syntax } from "../command/Flag.js"

export const wholeNumber = (placeholder: string): Syntax<number> => ({
  placeholder,
  expected: "a whole number from 1",
  parse: (value) => (/^[1-9]\d{0,14}$/.test(value) ? Option.some(Number(value)) : Option.none())
})

const trustedProxies: Flag<ReadonlyArray<string>> = {
  help: "Proxies whose X-Forwarded-For is believed (default: none)",
  fallback: [],
  placeholder: "CIDRS",
  expected: "IP addresses or CIDR blocks with commas between them, such as 10.0.0.0/8,fd00::/8",
  parse: (value) => {
    const given = value.split(",").map((block) => block.trim())
    return Option.as(Either.getRight(sourceFinder(given)), given)
  }
}

/** Their values are the `HttpOptions` of the same names. */
export const accessFlags = {
  trustedProxies,
  rateLimit: optional(wholeNumber("N"), "Requests a minute for each API key or session (default: no limit)")
}
