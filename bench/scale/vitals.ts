import { constants, PerformanceObserver } from "node:perf_hooks"
import { clocks, watchStalls } from "../measure.js"
import { answer } from "./Child.js"

// This is loaded into a server before its own code, so that the server is measured as it ships.

const mebibytes = (bytes: number): number => bytes / 2 ** 20

let stopWatching = (): number => 0

const usedMiB = (): number => {
  const { heapUsed, external } = process.memoryUsage()
  return mebibytes(heapUsed + external)
}

let leastAfterCollection = Infinity
new PerformanceObserver((list) => {
  const isFull = (entry: object): boolean =>
    "detail" in entry && Object(entry.detail).kind === constants.NODE_PERFORMANCE_GC_MAJOR
  if (list.getEntries().some(isFull)) leastAfterCollection = Math.min(leastAfterCollection, usedMiB())
}).observe({ type: "gc" })

const vitals = {
  cpuMicroseconds: clocks.cpu,
  residentMiB: () => mebibytes(process.memoryUsage.rss()),
  peakMiB: () => mebibytes(process.resourceUsage().maxRSS * 1024),
  /** What is left after a full collection, which unlike resident memory does not depend on when the last one ran. */
  liveMiB: () => {
    globalThis.gc?.()
    return usedMiB()
  },
  /** The least that a full collection has left since the last call. Forcing one would itself hold calls up for seconds. */
  leastLiveMiB: () => {
    const least = leastAfterCollection
    leastAfterCollection = Infinity
    return least
  },
  watchStalls: () => void (stopWatching = watchStalls()),
  longestStallMillis: () => stopWatching()
}
export type Vitals = typeof vitals

answer(vitals)
