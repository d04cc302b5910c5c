import type { Progress } from "@firebreak/core/internal"
import { Effect, type Scope } from "effect"

const intervalMillis = 200
const steps = { checking: "Looking for what is new", reading: "Reading", storing: "Storing" }

const textOf = ({ step, done, total }: Progress): string =>
  `${steps[step]}: ${total === null ? `${Math.floor(done / 1e6).toLocaleString("en")} MB` : `${Math.floor((100 * done) / total)}%`}`

/** Shows progress in one line of a terminal, which is cleared when the scope ends. A log gets none. */
export const progressLine: Effect.Effect<(progress: Progress) => void, never, Scope.Scope> = Effect.suspend(() => {
  const { stderr } = process
  if (!stderr.isTTY) return Effect.succeed(() => {})
  const show = (text: string): void => void stderr.write(`\r${text}\u001B[K`)
  let lastMillis = -Infinity
  const report = (progress: Progress): void => {
    if (performance.now() - lastMillis < intervalMillis) return
    lastMillis = performance.now()
    show(textOf(progress))
  }
  return Effect.as(
    Effect.addFinalizer(() => Effect.sync(() => show(""))),
    report
  )
})
