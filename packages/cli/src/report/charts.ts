// The page's charts, as inline SVG. A part's class gives it its colour, and its title tells it apart without one.
import { figure } from "./model.js"
import { type Markup, markup } from "./markup.js"

export interface Part {
  readonly key: string
  readonly name: string
  readonly count: number
}

const rounded = (value: number): number => Math.round(value * 100) / 100

const summaryOf = (parts: ReadonlyArray<Part>): string =>
  parts.flatMap(({ name, count }) => (count > 0 ? `${name}: ${figure(count)}` : [])).join(", ") || "None"

/** The parts that are not empty, each with its place in percent of the whole. */
const placed = (parts: ReadonlyArray<Part>, whole = parts.reduce((sum, { count }) => sum + count, 0)) => {
  let before = 0
  return parts
    .filter(({ count }) => count > 0)
    .map((part) => {
      const place = { start: rounded((100 * before) / whole), size: rounded((100 * part.count) / whole) }
      before += part.count
      return { ...part, ...place, title: markup`<title>${summaryOf([part])}</title>` }
    })
}

export const bar = (parts: ReadonlyArray<Part>, whole?: number): Markup =>
  markup`<svg class="bar" role="img" aria-label="${summaryOf(parts)}">${placed(parts, whole).map(
    ({ key, start, size, title }) =>
      markup`<rect class="${key}" x="${start}%" width="${size}%" height="100%">${title}</rect>`
  )}</svg>`

export const ring = (parts: ReadonlyArray<Part>, headline: string, caption: string): Markup =>
  markup`<svg class="ring" viewBox="0 0 120 120" role="img" aria-label="${headline} ${caption}. ${summaryOf(parts)}">
<g transform="rotate(-90 60 60)"><circle cx="60" cy="60" r="50"/>${placed(parts).map(
    ({ key, start, size, title }) =>
      markup`<circle class="${key}" cx="60" cy="60" r="50" pathLength="100" stroke-dasharray="${size} 100" stroke-dashoffset="${-start}">${title}</circle>`
  )}</g>
<text class="headline" x="60" y="63">${headline}</text><text x="60" y="78">${caption}</text></svg>`

export const legend = (parts: ReadonlyArray<Part>): Markup =>
  markup`<ul class="legend">${parts.map(({ key, name, count }) => markup`<li><i class="${key}"></i>${name} <b>${figure(count)}</b></li>`)}</ul>`

const plot = { left: 44, right: 428, top: 14, bottom: 176 }

const dayText = (date: string): string =>
  new Date(date).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" })

/** Each day has a band of the width, and a chart of one day thus has something to show too. */
const scales = (days: number, most: number) => ({
  x: (day: number): number => rounded(plot.left + ((plot.right - plot.left) * day) / days),
  y: (value: number): number => rounded(plot.bottom - ((plot.bottom - plot.top) * value) / most)
})

const frame = (
  label: string,
  dates: ReadonlyArray<string>,
  most: number,
  unit: string,
  marks: ReadonlyArray<Markup>
): Markup => {
  const { x, y } = scales(dates.length, most)
  const lines = [0, 1, 2, 3, 4].map((step) => (most * step) / 4)
  const every = Math.ceil(dates.length / 5)
  const labelled = [...dates.entries()].filter(([day]) => (dates.length - 1 - day) % every === 0)
  return markup`<svg class="plot" viewBox="0 0 450 200" role="img" aria-label="${label}">${lines.map(
    (value) =>
      markup`<path class="grid" d="M${plot.left} ${y(value)}H${plot.right}"/><text x="${plot.left - 8}" y="${y(value) + 4}" text-anchor="end">${figure(value)}${unit}</text>`
  )}${marks}${labelled.map(([day, date]) => markup`<text x="${x(day + 0.5)}" y="195" text-anchor="middle">${dayText(date)}</text>`)}</svg>`
}

/** The outline of an area that has one height for each day. */
const steps = (values: ReadonlyArray<number>, most: number): string => {
  const { x, y } = scales(values.length, most)
  const changes = values.flatMap((value, day) =>
    value === values[day - 1] ? [] : `${day === 0 ? `M${x(0)} ` : `H${x(day)}V`}${y(value)}`
  )
  return `${changes.join("")}H${plot.right}`
}

const toBaseline = `V${plot.bottom}H${plot.left}Z`

export const percentPlot = (
  label: string,
  days: ReadonlyArray<{ readonly date: string; readonly percent: number }>
): Markup => {
  const outline = steps(
    days.map(({ percent }) => percent),
    100
  )
  const end = scales(days.length, 100).y(days.at(-1)?.percent ?? 0)
  return frame(
    label,
    days.map(({ date }) => date),
    100,
    "%",
    [
      markup`<path class="area" d="${outline}${toBaseline}"/><path class="line" d="${outline}"/><circle class="dot" cx="${plot.right}" cy="${end}" r="4"/>`
    ]
  )
}

/** A round top for an axis of four steps, each of a whole number. */
const topFor = (most: number): number => {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / 4)))
  return 4 * power * Math.max(1, Math.ceil(most / 4 / power))
}

/** The first part lies at the bottom. Each area is drawn from the baseline, the tallest first. */
export const stackedPlot = (
  label: string,
  days: ReadonlyArray<{ readonly date: string; readonly parts: ReadonlyArray<Part> }>
): Markup => {
  const upTo = (last: number): Array<number> =>
    days.map(({ parts }) => parts.slice(0, last + 1).reduce((sum, { count }) => sum + count, 0))
  const kinds = days[0]?.parts ?? []
  const most = topFor(Math.max(...upTo(kinds.length)))
  const areas = kinds.map(
    ({ key, name }, index) =>
      markup`<path class="${key}" d="${steps(upTo(index), most)}${toBaseline}"><title>${name}</title></path>`
  )
  return frame(
    label,
    days.map(({ date }) => date),
    most,
    "",
    areas.reverse()
  )
}
