import type { EngineError } from "@firebreak/core"
import { CurrentRegion, regionStorage } from "@firebreak/core/internal"
import { Presence, type Storage } from "@firebreak/core/ports"
import { pgDatabase, pgRecovery } from "@firebreak/storage-pg"
import { Database, sqlStorage } from "@firebreak/storage-sql"
import { Context, Effect, Layer, Redacted, type Scope } from "effect"
import { existsSync } from "node:fs"
import { resolve } from "node:path"
import { Failure } from "../command/Failure.js"
import type { Values } from "../command/Flag.js"
import { databaseFlags, type Location, locate } from "../database/Location.js"
import { anyStorage } from "../database/open.js"
import { type KeyFlags, openKeyFile } from "../login/keyFile.js"
import { regionLink, tokenOf } from "./link.js"

export const regionFlags = {
  regionDatabase: {
    ...databaseFlags.database,
    help: "In a supercluster, the region's own database for flows and heartbeats, given as for --database"
  }
}

export type RegionFlags = KeyFlags & Values<typeof regionFlags> & { readonly publicUrl: URL | null }

/** What a region's server or command has opened, beside the engine's storage. */
export class Regional extends Context.Tag("firebreak/cli/Regional")<
  Regional,
  { readonly policyDatabase: Database["Type"]; readonly token: string }
>() {}

const refuse = (message: string): Effect.Effect<never, Failure> => Effect.fail(new Failure({ message }))

interface Settings {
  readonly url: string
  readonly policyUrl: Redacted.Redacted
  readonly own: Location
}

const settingsOf = (flags: RegionFlags): Effect.Effect<Settings, Failure> => {
  const [policy, own] = [locate(flags), flags.regionDatabase]
  if (policy.type !== "postgres") return refuse("A supercluster needs PostgreSQL as its --database")
  if (own === null || own.type === "memory") return refuse("--region-database must be a SQLite file or PostgreSQL")
  if (flags.publicUrl?.protocol !== "https:") {
    return refuse("A region needs a --public-url with https, whose host is its name and where the others call it")
  }
  return own.type === "postgres" && Redacted.value(own.url) === Redacted.value(policy.url)
    ? refuse("--region-database must be another database than --database, and one that is not replicated to others")
    : Effect.succeed({ url: flags.publicUrl.origin, policyUrl: policy.url, own })
}

/** Only a new database may be given a new key. */
const readKey = (flags: RegionFlags, isStandby: boolean): Effect.Effect<Redacted.Redacted, Failure> => {
  const path = resolve(flags.dataDir, "secret.key")
  return isStandby && flags.secretKeyFile === null && !existsSync(path)
    ? refuse(`All regions need the same secret key. Copy the leader's secret.key to ${path}, or give --secret-key-file`)
    : Effect.map(openKeyFile(flags), ({ key }) => key)
}

const open = (
  flags: RegionFlags
): Effect.Effect<Context.Context<Storage | Regional>, EngineError | Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const { url, policyUrl, own } = yield* settingsOf(flags)
    // A leader's URL may name its own standbys too, and it must not read what is old from one of those.
    let isMember = (): boolean => true
    const opened = yield* Layer.build(pgDatabase({ url: policyUrl, readsStandby: () => isMember() }))
    const policyDatabase = Context.get(opened, Database)
    const key = yield* readKey(flags, (yield* pgRecovery(policyDatabase)).isStandby)
    const policy = yield* Effect.provide(Layer.build(Layer.fresh(sqlStorage({ migrate: true }))), opened)
    const token = tokenOf(key)
    const storage = yield* Layer.build(
      regionStorage({
        url,
        policy,
        own: yield* Layer.build(Layer.fresh(anyStorage({ dataDir: flags.dataDir, database: own }))),
        link: yield* regionLink(token, Context.get(policy, Presence))
      })
    )
    const region = Context.get(storage, CurrentRegion)
    if (region !== null) isMember = () => !Effect.runSync(region.leads)
    return Context.add(storage, Regional, { policyDatabase, token })
  })

/** The storage of a region: the policy database, which on a member is a standby, together with the region's own. */
export const storageOfRegion = (flags: RegionFlags): Layer.Layer<Storage | Regional, EngineError | Failure> =>
  Layer.scopedContext(open(flags))
