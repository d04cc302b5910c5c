import { sourceFinder } from "@firebreak/core/internal"
import { Either, Option } from "effect"
import { type Flag, optional, wholeNumber } from "../command/Flag.js"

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
  rateLimit: optional(wholeNumber("N", 1), "Requests a minute for each API key or session (default: no limit)")
}
