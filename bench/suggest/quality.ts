import type { Benchmark, Figure } from "../measure.js"
import { type Score, scoreOf } from "./score.js"
import { shapes } from "./shapes.js"

const seeds = (process.env["FIREBREAK_BENCH_SEEDS"] ?? "301,302,303").split(",").map(Number)

const worstOf = (shape: string, scores: ReadonlyArray<Score>): Array<Figure> => {
  const least = (figure: (score: Score) => number): number => Math.min(...scores.map(figure))
  const most = (figure: (score: Score) => number): number => Math.max(...scores.map(figure))
  // A share of 99.95% would be printed as 100.
  const missed = (share: (score: Score) => number) => ({ value: 100 - least(share), unit: "%" })
  const none = (count: (score: Score) => number) => ({ value: most(count), unit: "", atMost: 0 })
  return [
    { name: `${shape}: hosts`, value: most(({ hosts }) => hosts), unit: "" },
    { name: "… connections that the recommended rules miss", ...missed(({ recommended }) => recommended) },
    { name: "… that those for review miss too", ...missed(({ withReview }) => withReview), atMost: 0.1 },
    { name: "… distinct connections that both miss", ...missed(({ flowsWithReview }) => flowsWithReview) },
    { name: "… probes allowed", ...none(({ probesAllowed }) => probesAllowed.length) },
    { name: "… pairs of groups opened", ...none(({ opened }) => opened.length) },
    { name: "… rules, against the true policy's", value: most((s) => s.rules / s.trueRules), unit: "×", atMost: 1.2 },
    { name: "… suggestions of a second run", ...none(({ suggestedAgain }) => suggestedAgain) }
  ]
}

/** Each figure is the worst of several companies of one shape. */
export const suggestQuality: Benchmark = async ({ only = "" }) => {
  const figures: Array<Figure> = []
  for (const [name, shape] of Object.entries(shapes).filter(([name]) => name.includes(only))) {
    const scores: Array<Score> = []
    for (const seed of seeds) scores.push(await scoreOf(shape, seed))
    figures.push(...worstOf(name, scores))
  }
  return figures
}
