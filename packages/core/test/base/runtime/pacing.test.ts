import { Effect } from "effect"
import { once } from "node:events"
import { connect, createServer } from "node:net"
import { afterEach, describe, expect, it, vi } from "vitest"
import { noteConnection, paced } from "../../../src/base/runtime/pacing.js"

afterEach(() => vi.restoreAllMocks())

/** Runs jobs side by side on a clock that only their steps move, and gives how long each turn of the event loop took. */
const turnsOf = async ({ jobs, steps, stepMillis }) => {
  let now = performance.now()
  vi.spyOn(performance, "now").mockImplementation(() => now)
  const [turns, ended] = [[], []]
  let turnStart = now
  const watch = () => {
    turns.push(now - turnStart)
    turnStart = now
    if (ended.length < jobs) setImmediate(watch)
  }
  setImmediate(watch)
  const job = (number) =>
    paced(function* () {
      for (let step = 0; step < steps; step++) yield void (now += stepMillis)
      ended.push(number)
    })
  const numbers = Array.from({ length: jobs }, (_, number) => number)
  await Effect.runPromise(Effect.forEach(numbers, job, { concurrency: "unbounded" }))
  await new Promise(setImmediate)
  expect(ended.toSorted((a, b) => a - b)).toEqual(numbers)
  return turns
}

// If every job took one slice in the same turn, that turn would last 1,000 ms.
describe("paced work", () => {
  it("holds a turn of the event loop no longer when many long jobs run side by side", async () => {
    expect(Math.max(...(await turnsOf({ jobs: 100, steps: 20, stepMillis: 1 })))).toBeLessThan(250)
  })

  it("lets a server accept many connections between two slices, and goes on under a flood of them", async () => {
    let [now, accepted, slices] = [performance.now(), 0, 0]
    vi.spyOn(performance, "now").mockImplementation(() => now)
    const server = createServer((socket) => (accepted++, socket.destroy())).on("connection", noteConnection)
    await once(server.listen(0, "127.0.0.1"), "listening")
    for (let count = 0; count < 200; count++) connect(server.address().port, "127.0.0.1").on("error", () => {})
    const sliceUntil = (isDone) =>
      Effect.runPromise(
        paced(function* () {
          for (slices = 0; !isDone(); slices++) yield void (now += 10)
        })
      )
    await sliceUntil(() => accepted === 200)
    server.close()
    expect(slices).toBeLessThan(20)

    const flood = setInterval(noteConnection)
    await sliceUntil(() => slices === 3)
    clearInterval(flood)
  })

  it("starts the jobs that had to wait in the order in which they came, and fails only the one that throws", async () => {
    let now = performance.now()
    vi.spyOn(performance, "now").mockImplementation(() => now)
    const started = []
    const job = (number) =>
      paced(function* () {
        now += 5
        if (started.push(number) === 50) throw new Error("Broken")
      })
    const numbers = Array.from({ length: 100 }, (_, number) => number)
    const exits = await Promise.all(numbers.map((number) => Effect.runPromiseExit(job(number))))
    expect(started).toEqual(numbers)
    expect(numbers.filter((number) => exits[number]._tag === "Failure")).toEqual([49])
  })

  it("spreads many short jobs that come at once over several turns", async () => {
    expect(Math.max(...(await turnsOf({ jobs: 200, steps: 1, stepMillis: 5 })))).toBeLessThan(250)
  })
})
