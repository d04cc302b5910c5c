import { type ChildProcess, fork } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { fileURLToPath } from "node:url"

type Answers = Readonly<Record<string, () => unknown>>

/** In a child, answers the questions of `Child.ask`. The child ends with its parent. */
export const answer = (answers: Answers): void => {
  process.on("message", async (name: string) => process.send?.([await answers[name]?.()]))
  process.on("disconnect", () => process.exit())
}

/** A process of its own, so that neither its heap nor its CPU time is mixed up with another contender's. */
export class Child<A extends Answers> {
  private constructor(
    private readonly process: ChildProcess,
    private readonly failure: Promise<never>,
    /** The line with which it said that it was ready. */
    readonly greeting: string
  ) {}

  /** Starts a module, and waits until it prints a line that matches `ready`. */
  static async start<A extends Answers>(
    module: URL,
    args: ReadonlyArray<string>,
    {
      preload,
      ready,
      heapMebibytes
    }: { readonly preload?: URL; readonly ready: RegExp; readonly heapMebibytes?: number | undefined }
  ): Promise<Child<A>> {
    // Built code must find the built packages, and not their source.
    const inherited = module.pathname.endsWith(".js") ? ["--import", "tsx"] : process.execArgv
    const execArgv = [...inherited, "--expose-gc", ...(preload ? ["--import", preload.href] : [])]
    if (heapMebibytes !== undefined) execArgv.push(`--max-old-space-size=${heapMebibytes}`)
    const child = fork(fileURLToPath(module), args, { execArgv, silent: true })
    let lastWords = ""
    child.stderr?.on("data", (chunk) => (lastWords = (lastWords + chunk).slice(-4000)))
    const failure = once(child, "close").then(() => Promise.reject(new Error(`${module} ended:\n${lastWords}`)))
    const greeting = new Promise<string>((resolve) => {
      if (child.stdout) createInterface(child.stdout).on("line", (line) => ready.test(line) && resolve(line))
    })
    return new Child(child, failure, await Promise.race([greeting, failure]))
  }

  /** One question at a time. */
  async ask<Name extends keyof A & string>(name: Name): Promise<Awaited<ReturnType<A[Name]>>> {
    const reply = new Promise<[Awaited<ReturnType<A[Name]>>]>((resolve) => this.process.once("message", resolve))
    this.process.send(name)
    return (await Promise.race([reply, this.failure]))[0]
  }

  async stop(): Promise<void> {
    this.process.disconnect()
    await once(this.process, "exit")
  }
}
