import { clocks, watchStalls } from "../measure.js"
import { answer } from "./Child.js"

// This is loaded into a server before its own code, so that the server is measured as it ships.

const mebibytes = (bytes: number): number => bytes / 2 ** 20

let stopWatching = (): number => 0

const vitals = {
  cpuMicroseconds: clocks.cpu,
  residentMiB: () => mebibytes(process.memoryUsage.rss()),
  peakMiB: () => mebibytes(process.resourceUsage().maxRSS * 1024),
  /** What is left after a full collection, which unlike resident memory does not depend on when the last one ran. */
  liveMiB: () => {
    globalThis.gc?.()
    const { heapUsed, external } = process.memoryUsage()
    return mebibytes(heapUsed + external)
  },
  watchStalls: () => void (stopWatching = watchStalls()),
  longestStallMillis: () => stopWatching()
}
export type Vitals = typeof vitals

answer(vitals)
