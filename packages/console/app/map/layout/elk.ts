import ELK, { type ElkNode } from "elkjs/lib/elk-api.js"
// The file is handed out as it is published, and is not bundled.
import workerUrl from "elkjs/lib/elk-worker.min.js?url"

type Run = (graph: ElkNode) => Promise<ElkNode>

let running: Run | undefined

const start = (): Run => {
  const worker = new Worker(workerUrl)
  const failure = new Promise<never>((_, reject) =>
    worker.addEventListener("error", () => {
      running = undefined
      worker.terminate()
      reject(new Error("The program that lays out the map could not be run"))
    })
  )
  // It may fail before anything waits for it.
  failure.catch(() => {})
  const elk = new ELK({ workerFactory: () => worker, algorithms: ["layered"] })
  return (graph) => Promise.race([elk.layout(graph), failure])
}

/** The Eclipse Layout Kernel, in a worker that starts at the first call. */
export const elk = (): Run => (running ??= start())
