import { Array as Arr, type MetricPair, MetricState, Option } from "effect"

type Labels = Readonly<Record<string, string | number>>

export interface Sample {
  /** Follows the family's name, as `_bucket` does. */
  readonly suffix?: string
  readonly labels?: Labels
  /** A figure that is unknown is left out. */
  readonly value: number | null
}

export interface Family {
  readonly name: string
  readonly type: "counter" | "gauge" | "histogram"
  readonly help: string
  readonly samples: ReadonlyArray<Sample>
}

const samplesOf = ({ metricKey, metricState: state }: MetricPair.MetricPair.Untyped): Array<Sample> => {
  const labels = Object.fromEntries(metricKey.tags.map(({ key, value }) => [key, value]))
  if (MetricState.isCounterState(state)) return [{ labels, value: Number(state.count) }]
  if (!MetricState.isHistogramState(state)) return []
  return [
    ...state.buckets.map(([bound, value]) => ({
      suffix: "_bucket",
      labels: { ...labels, le: Number.isFinite(bound) ? bound : "+Inf" },
      value
    })),
    { suffix: "_sum", labels, value: state.sum },
    { suffix: "_count", labels, value: state.count }
  ]
}

/** Our own counters and histograms among those of the process, which a host product shares with us. */
export const familiesOf = (pairs: ReadonlyArray<MetricPair.MetricPair.Untyped>): Array<Family> => {
  const ours = pairs.filter(({ metricKey }) => metricKey.name.startsWith("firebreak_"))
  return Object.entries(Arr.groupBy(ours, ({ metricKey }) => metricKey.name)).map(([name, group]) => ({
    name,
    type: MetricState.isHistogramState(group[0].metricState) ? "histogram" : "counter",
    help: Option.getOrElse(group[0].metricKey.description, () => name),
    samples: group.flatMap(samplesOf)
  }))
}

const quoted = (value: string | number): string =>
  `"${String(value).replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`

const lineOf = (name: string, { suffix = "", labels = {}, value }: Sample): string => {
  const pairs = Object.entries(labels).map(([key, text]) => `${key}=${quoted(text)}`)
  return value === null ? "" : `${name}${suffix}${pairs.length === 0 ? "" : `{${pairs.join(",")}}`} ${value}\n`
}

export const contentType = "text/plain; version=0.0.4; charset=utf-8"

/** Prometheus's text format. */
export const exposition = (families: ReadonlyArray<Family>): string =>
  families
    .flatMap(({ name, type, help, samples }) => [
      `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`,
      ...samples.map((sample) => lineOf(name, sample))
    ])
    .join("")
