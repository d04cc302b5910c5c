import { FastCheck as fc } from "effect"
import { pick, weighted } from "../arbitraries/choices.js"
import type { Model } from "./Model.js"

export interface Lockout {
  readonly failures: number
  readonly lockedMinutes: number
}

/** `login` gives the right password, and `guess` a wrong one, which is turned away and counts as carried out. */
export type LockoutCommand = "login" | "guess" | "unlock" | { readonly waitMinutes: number }

const clean: Lockout = { failures: 0, lockedMinutes: 0 }

/** One local account's run of wrong passwords. It shows whether the account is locked out. */
export const lockout: Model<Lockout, LockoutCommand, boolean> = {
  initial: clean,
  command: weighted<LockoutCommand>(
    [2, pick("login", "login", "unlock")],
    [8, pick("guess")],
    [4, fc.record({ waitMinutes: pick(1, 14) })]
  ),
  step: (state, command) => {
    const { failures, lockedMinutes } = state
    if (command === "unlock") return clean
    if (command === "login") return lockedMinutes > 0 ? null : clean
    if (command !== "guess") return { failures, lockedMinutes: Math.max(0, lockedMinutes - command.waitMinutes) }
    if (lockedMinutes > 0) return state
    return failures < 4 ? { ...state, failures: failures + 1 } : { failures: 0, lockedMinutes: 15 }
  },
  show: ({ lockedMinutes }) => lockedMinutes > 0
}
