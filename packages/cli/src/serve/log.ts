import { Effect, Logger, LogLevel, type Scope } from "effect"

const delayMillis = 50

/**
 * Logs to stderr. A write costs as much as a small request, so routine lines are held for a moment and written together.
 * A warning or an error goes out at once, and so does what is held when the scope closes or the process exits.
 */
export const stderrLogger: Effect.Effect<Logger.Logger<unknown, void>, never, Scope.Scope> = Effect.gen(function* () {
  let held = ""
  let timer: NodeJS.Timeout | undefined
  const flush = (): void => {
    clearTimeout(timer)
    timer = undefined
    if (held !== "") process.stderr.write(held)
    held = ""
  }
  process.on("exit", flush)
  yield* Effect.addFinalizer(() => Effect.sync(() => (process.off("exit", flush), flush())))
  return Logger.make((entry) => {
    held += `${Logger.logfmtLogger.log(entry)}\n`
    if (LogLevel.greaterThanEqual(entry.logLevel, LogLevel.Warning)) flush()
    else timer ??= setTimeout(flush, delayMillis)
  })
})
