import { LoginFault } from "@firebreak/core/ports"
import { reasonOf } from "../reason.js"

/** Turns what a library threw into the fault "<what>: <reason>". */
export const faultOf =
  (code: string, what: string) =>
  (cause: unknown): LoginFault =>
    cause instanceof LoginFault ? cause : new LoginFault({ code, message: `${what}: ${reasonOf(cause)}` })
