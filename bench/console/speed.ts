/** The console in Chromium: its first screens on the large estate against the demo, and a large map under the hand. */
import { type Browser, chromium, type Page } from "playwright-core"
import { basicAuthorization } from "../../packages/client/src/createClient.js"
import { type Benchmark, type Figure, median } from "../measure.js"
import { apiKey } from "../scale/estate.js"
import { type Server, startFirebreak } from "../scale/servers.js"
import { demo, large, manyGroups } from "./estates.js"

const screens = {
  "page of workloads": { path: "/workloads", shown: "tbody tr" },
  map: { path: "/map", shown: "[data-node]" }
}
type Screen = (typeof screens)[keyof typeof screens]

const laterVisits = 5
const watchMillis = 4000

/** Opens a screen in a browser with an empty cache, and gives the milliseconds until a frame with its content was drawn. */
const visit = async (browser: Browser, { url }: Server, { path, shown }: Screen): Promise<[Page, number]> => {
  const page = await browser.newPage({
    viewport: { width: 1360, height: 860 },
    extraHTTPHeaders: { authorization: basicAuthorization(apiKey.authUsername, apiKey.secret) }
  })
  await page.goto(`${url}/console/#${path}`, { waitUntil: "commit" })
  const millis = await page.evaluate<number>(`new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(document.body.innerText)), 60000)
    const look = () => document.querySelector("${shown}") ? requestAnimationFrame(() => resolve(performance.now())) : requestAnimationFrame(look)
    look()
  })`)
  return [page, millis]
}

/** The milliseconds between frames, while something is done over and over. */
const framesDuring = async (page: Page, act: (millis: number) => Promise<unknown>): Promise<Array<number>> => {
  const watched = page.evaluate<Array<number>>(`new Promise((resolve) => {
    const times = []
    const note = (time) => times.push(time) && time - times[0] < ${watchMillis} ? requestAnimationFrame(note) : resolve(times)
    requestAnimationFrame(note)
  })`)
  for (const start = performance.now(); performance.now() - start < watchMillis;) await act(performance.now() - start)
  const times = await watched
  return times.slice(1).map((time, index) => time - (times[index] ?? time))
}

const mean = (values: ReadonlyArray<number>): number => values.reduce((sum, value) => sum + value) / values.length

/** Drags the map round in circles, by real events of the mouse. */
const pan = async (page: Page): Promise<Array<number>> => {
  const place = (): Promise<unknown> => page.locator(".map-layer").first().getAttribute("style")
  const before = await place()
  await page.mouse.move(800, 450)
  await page.mouse.down()
  const frames = await framesDuring(page, (millis) =>
    page.mouse.move(800 + 300 * Math.sin(millis / 300), 450 + 200 * Math.sin(millis / 470))
  )
  await page.mouse.up()
  if ((await place()) === before) throw new Error("The map did not move")
  return frames
}

const panning = async (browser: Browser): Promise<Array<Figure>> => {
  const { folder, groups, links } = await manyGroups(500)
  const server = await startFirebreak(folder)
  const [page, millis] = await visit(browser, server, screens.map)
  const figures: Array<Figure> = [
    { name: `A map of ${groups} groups: first shown`, value: millis, unit: "ms" },
    { name: "Its links that are drawn", value: await page.locator("[data-link]").count(), unit: "", atLeast: links }
  ]
  await page.waitForTimeout(1000)
  const idle = mean(await framesDuring(page, () => page.waitForTimeout(100)))
  figures.push({ name: "A frame while idle", value: idle, unit: "ms" })
  for (const [name, zooms] of Object.entries({ "the whole map": 0, "zoomed in": 4 })) {
    for (let n = 0; n < zooms; n++) await page.getByRole("button", { name: "Zoom in" }).click()
    await page.waitForTimeout(1000)
    const frames = await pan(page)
    const slow = frames.toSorted((a, b) => a - b)[Math.floor(0.95 * frames.length)] ?? NaN
    figures.push(
      {
        name: `A frame while panning, ${name}: the mean against idle`,
        value: mean(frames) / idle,
        unit: "×",
        atMost: 1.5
      },
      { name: `A frame while panning, ${name}: the 95th percentile`, value: slow, unit: "ms" }
    )
  }
  await page.close()
  await server.process.stop()
  return figures
}

const firstScreens = async (browser: Browser, size: number, keep: string | undefined): Promise<Array<Figure>> => {
  const small = await demo()
  const estates = [small, await large(size, small.connections, keep)]
  const figures = estates.flatMap(({ connections, groups, links }, index): Array<Figure> => {
    const name = index === 0 ? "The demo" : "The large estate"
    return [
      { name: `${name}: connections`, value: connections, unit: "" },
      { name: `${name}: groups on the map`, value: groups, unit: "" },
      { name: `${name}: links on the map`, value: links, unit: "" }
    ]
  })
  const servers = await Promise.all(estates.map(({ folder }) => startFirebreak(folder)))
  for (const [name, screen] of Object.entries(screens)) {
    const times = servers.map((): Array<number> => [])
    for (let round = 0; round <= laterVisits; round++) {
      for (const [index, server] of servers.entries()) {
        const [page, millis] = await visit(browser, server, screen)
        times[index]?.push(millis)
        await page.close()
      }
    }
    for (const [when, of] of Object.entries({
      "after a start": ([first = NaN]: Array<number>) => first,
      later: (all: Array<number>) => median(all.slice(1))
    })) {
      const [usual = NaN, atSize = NaN] = times.map(of)
      figures.push(
        { name: `The first ${name}, ${when}: the demo`, value: usual, unit: "ms" },
        { name: `The first ${name}, ${when}: the large estate`, value: atSize, unit: "ms" },
        { name: `The first ${name}, ${when}: against the demo`, value: atSize / usual, unit: "×", atMost: 3 }
      )
    }
  }
  await Promise.all(servers.map((server) => server.process.stop()))
  return figures
}

export const consoleSpeed: Benchmark = async ({ workloads, keep, only = "" }) => {
  const browser = await chromium.launch({ executablePath: process.env["CHROMIUM"] ?? "/usr/bin/chromium" })
  try {
    return [
      ...("panning".includes(only) ? await panning(browser) : []),
      ...("first screens".includes(only) ? await firstScreens(browser, workloads, keep) : [])
    ]
  } finally {
    await browser.close()
  }
}
