import { Array as Arr, Effect, Schema } from "effect"
import { distance } from "fastest-levenshtein"
import { Failure } from "../command/Failure.js"
import type { Client, Search } from "./Client.js"

export interface Named {
  readonly href: string
  readonly name: string
}

export const OptionalText = Schema.NullOr(Schema.String)
const Workloads = Schema.Array(Schema.Struct({ href: Schema.String, name: OptionalText, hostname: OptionalText }))
const Labels = Schema.Array(Schema.Struct({ href: Schema.String, key: Schema.String, value: Schema.String }))

/** The refusal of a name, with the known ones that it may be a slip for. */
export const unknown = (what: string, given: string, known: ReadonlyArray<string>): Failure => {
  const near = [...new Set(known)]
    .map((name) => {
      const [wanted, candidate] = [given.toLowerCase(), name.toLowerCase()]
      return { name, edits: candidate.includes(wanted) ? 1 : distance(wanted, candidate) }
    })
    .filter(({ edits }) => edits <= Math.max(2, given.length / 3))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, 3)
  const advice = near.length === 0 ? "" : ` Did you mean ${near.map(({ name }) => name).join(" or ")}?`
  return new Failure({ message: `There is no ${what} "${given}".${advice}` })
}

/** The items of a list that commas part. */
export const itemsOf = (text: string): Array<string> => text.split(",").map((item) => item.trim())

const findLabel = (client: Client, pair: string): Effect.Effect<string, Failure> =>
  Effect.gen(function* () {
    const [key = "", ...rest] = pair.split("=")
    const labels = (search: Search): Effect.Effect<Array<Named>, Failure> =>
      Effect.map(client.get("/labels", { ...search, max_results: 100_000 }, Labels), ({ value }) =>
        value.map((label) => ({ href: label.href, name: `${label.key}=${label.value}` }))
      )
    const found = (yield* labels({ key, value: rest.join("=") })).find(({ name }) => name === pair)
    if (found !== undefined) return found.href
    const known = (yield* labels({})).map(({ name }) => name)
    return yield* unknown("label", pair, known)
  })

/** The hrefs of labels written `app=shop,env=prod`. */
export const findLabels = (client: Client, text: string): Effect.Effect<Array<string>, Failure> =>
  Effect.forEach(itemsOf(text), (pair) => findLabel(client, pair))

const searchHosts = (client: Client, searches: ReadonlyArray<Search>): Effect.Effect<typeof Workloads.Type, Failure> =>
  Effect.forEach(searches, (search) => client.get("/workloads", search, Workloads)).pipe(
    Effect.map((answers) => [
      ...new Map(answers.flatMap(({ value }) => value).map((host) => [host.href, host])).values()
    ])
  )

const byEitherName = (part: string): Array<Search> => [{ name: part }, { hostname: part }]

const namedHost = ({ href, name, hostname }: (typeof Workloads.Type)[number]): Named => ({
  href,
  name: name || hostname || href
})

const isCalled =
  (given: string) =>
  ({ name, hostname }: (typeof Workloads.Type)[number]): boolean =>
    name === given || hostname?.toLowerCase() === given.toLowerCase()

export const isHostName = (client: Client, given: string): Effect.Effect<boolean, Failure> =>
  Effect.map(searchHosts(client, byEitherName(given)), (similar) => similar.some(isCalled(given)))

/** The one workload with this name or host name, among those that pass some filters. */
export const findHost = (client: Client, given: string, among: Search = {}): Effect.Effect<Named, Failure> =>
  Effect.gen(function* () {
    const similar = yield* searchHosts(
      client,
      byEitherName(given).map((search) => ({ ...search, ...among }))
    )
    const [host, rival] = similar.filter(isCalled(given))
    if (rival !== undefined) {
      return yield* new Failure({ message: `Several workloads are called "${given}". Choose them by their labels` })
    }
    if (host !== undefined) return namedHost(host)
    // A slip leaves one half of the name as it should be, which finds the name in an estate too large to list.
    const halves = [given.slice(0, given.length / 2), given.slice(given.length / 2)]
    const candidates = yield* searchHosts(client, [{}, ...halves.flatMap(byEitherName)])
    const names = [...similar, ...candidates].flatMap(({ name, hostname }) => [name ?? [], hostname ?? []].flat())
    return yield* unknown("workload", given, names)
  })

export const isLabels = (text: string): boolean => text.includes("=")

const mostHosts = 25

/** The workload of a name, or those that carry some labels. */
export const findHosts = (client: Client, given: string): Effect.Effect<Arr.NonEmptyArray<Named>, Failure> =>
  Effect.gen(function* () {
    if (given === "") return yield* new Failure({ message: "A workload's name cannot be empty" })
    if (!isLabels(given)) return [yield* findHost(client, given)]
    const labels = JSON.stringify([yield* findLabels(client, given)])
    const hosts = (yield* searchHosts(client, [{ labels, max_results: mostHosts + 1 }])).map(namedHost)
    if (hosts.length > mostHosts) {
      return yield* new Failure({
        message: `More than ${mostHosts} workloads carry ${given}. Add a label, or name one`
      })
    }
    return Arr.isNonEmptyArray(hosts) ? hosts : yield* new Failure({ message: `No workload carries ${given}` })
  })
