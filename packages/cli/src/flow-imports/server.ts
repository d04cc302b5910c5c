// The routes of imports, in core's terms.
import {
  EarlierImports,
  HandoverPage,
  type ImportServer,
  NamedAddress,
  remember,
  Skipped
} from "@firebreak/core/internal"
import { Effect, Predicate, Schema, String as Text } from "effect"
import type { Answer, Client } from "../client/Client.js"
import { Failure } from "../command/Failure.js"

export const importsPath = "/traffic_flows/imports"

const renaming = (rename: (key: string) => string): ((value: unknown) => unknown) => {
  const keyOf = remember(rename)
  const renamed = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(renamed)
    if (!Predicate.isRecord(value)) return value
    const fields: Record<string, unknown> = {}
    for (const key in value) fields[keyOf(key)] = renamed(value[key])
    return fields
  }
  return renamed
}

/** The bodies of these routes differ from core's values only in the case of their names. */
export const toWire = renaming(Text.camelToSnake)
const fromWire = renaming(Text.snakeToCamel)

const wireBody = (value: object): object => Object(toWire(value))

const Renamed = Schema.transform(Schema.Unknown, Schema.Unknown, { decode: fromWire, encode: toWire })

const onWire = <A>(schema: Schema.Schema<A>): Schema.Schema<A> => Schema.make(Schema.compose(Renamed, schema).ast)

const Shown = Schema.Struct({
  href: Schema.String,
  name: Schema.String,
  status: Schema.String,
  formats: Schema.Array(Schema.String),
  numFiles: Schema.Number,
  numFlows: Schema.Number,
  numBatches: Schema.Number,
  numBatchesStored: Schema.Number,
  timestampRange: Schema.Struct({ firstDetected: Schema.String, lastDetected: Schema.String }),
  skipped: Schema.Array(Skipped),
  createdAt: Schema.String
})
export type ShownImport = typeof Shown.Type
export const ShownImport = onWire(Shown)

export const idOf = ({ href }: ShownImport): number => Number(href.slice(href.lastIndexOf("/") + 1))

export type Imported = ShownImport & { readonly id: number; readonly json: unknown }

const imported = ({ value, json }: Answer<ShownImport>): Imported => ({ ...value, id: idOf(value), json })

const resumable =
  (id: number) =>
  ({ message }: Failure): Failure =>
    new Failure({ message: `${message}. Import ${id} is unfinished: run the command again to resume it` })

export const importServer = (client: Client): ImportServer<Imported, Failure> => ({
  earlier: (after) =>
    Effect.map(client.get(`${importsPath}/files`, { after }, onWire(EarlierImports)), ({ value }) => value),
  handovers: (from) => Effect.map(client.get(`${importsPath}/handovers`, { from }, HandoverPage), ({ value }) => value),
  start: (input) => Effect.map(client.post(importsPath, wireBody(input), ShownImport), imported),
  addBatch: (id, batch) =>
    Effect.mapBoth(client.post(`${importsPath}/${id}/batches`, wireBody(batch), ShownImport), {
      onSuccess: imported,
      onFailure: resumable(id)
    }),
  undo: (id) => client.delete(`${importsPath}/${id}`)
})

export const addressesOf = (
  client: Client,
  names: ReadonlyArray<string>
): Effect.Effect<ReadonlyArray<NamedAddress>, Failure> =>
  Effect.map(client.post(`${importsPath}/addresses`, { names }, Schema.Array(NamedAddress)), ({ value }) => value)
