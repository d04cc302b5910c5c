import { createContext, useContext } from "react"
import type { Reply } from "./client.js"

export type Caller = NonNullable<Reply<"session", "get">["caller"]>
export type Capability = Caller["abilities"][number]["capability"]

/** With "everywhere", a role that is limited to a scope does not count. */
export type May = (action: "read" | "write" | "provision", capability: Capability, extent?: "everywhere") => boolean

export const CallerContext = createContext<Caller | null>(null)

/** Whoever is signed in. */
export const useCaller = (): Caller => {
  const caller = useContext(CallerContext)
  if (caller === null) throw new Error("Nobody is signed in")
  return caller
}

/** What the server says the caller may do with a kind of thing. For one record, go by its `caps`. */
export const useMay = (): May => {
  const { abilities } = useCaller()
  return (action, capability, extent) => {
    const held = abilities.find((ability) => ability.capability === capability)?.[action] ?? "nowhere"
    return extent === undefined ? held !== "nowhere" : held === extent
  }
}
