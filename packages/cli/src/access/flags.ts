import { type Flag, networks, optional, wholeNumber } from "../command/Flag.js"

const trustedProxies: Flag<ReadonlyArray<string>> = {
  ...networks,
  help: "Proxies whose X-Forwarded-For is believed (default: none)",
  fallback: []
}

/** Their values are the `HttpOptions` of the same names. */
export const accessFlags = {
  trustedProxies,
  rateLimit: optional(wholeNumber("N", 1), "Requests a minute for each API key or session (default: no limit)")
}
