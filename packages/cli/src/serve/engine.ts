import { hostProbe, nativeScrypt } from "@firebreak/connectors"
import { type EngineError, engineLayer, type EngineServices, ServerIdentity } from "@firebreak/core"
import { CertificateProbe } from "@firebreak/core/internal"
import type { Storage } from "@firebreak/core/ports"
import { Layer } from "effect"
import { existsSync } from "node:fs"
import { dirname } from "node:path"
import { pairingTarget } from "../certificates/pairing.js"
import { Failure } from "../command/Failure.js"
import { locate } from "../database/Location.js"
import { syslog } from "../events/syslog.js"
import { databaseProbe } from "../health/databases.js"
import { externalLogin } from "../login/externalLogin.js"
import { storageOfRegion } from "../supercluster/storage.js"
import { storageWithTraffic } from "../traffic/database.js"
import { identityOf, localUrl } from "./addresses.js"
import type { ServeFlags } from "./flags.js"
import type { Tls } from "./tls.js"

/** The disk that matters is the one that this server writes to. */
const watchedFolder = (flags: ServeFlags): string => {
  const location = locate(flags)
  if (location.type === "sqlite") return dirname(location.filename)
  return existsSync(flags.dataDir) ? flags.dataDir : "."
}

const storageOf = (flags: ServeFlags): Layer.Layer<Storage, EngineError | Failure> => {
  if (flags.regionDatabase === null) return storageWithTraffic(flags)
  const message = "A region keeps its flows in its --region-database. Give the traffic database as that, and not both"
  return flags.trafficDatabase === null ? storageOfRegion(flags) : Layer.fail(new Failure({ message }))
}

/** The engine with a server's adapter behind each of its ports. A new connector is one more line here. */
export const serverEngine = (
  flags: ServeFlags,
  port: number,
  tls: Tls | null
): Layer.Layer<EngineServices | Storage, EngineError | Failure> =>
  externalLogin(flags, flags.publicUrl?.origin ?? localUrl(flags, port)).pipe(
    Layer.provideMerge(engineLayer),
    Layer.provideMerge(
      Layer.mergeAll(
        Layer.provideMerge(
          databaseProbe(
            { agent: locate(flags), traffic: flags.regionDatabase ?? flags.trafficDatabase },
            flags.regionDatabase !== null
          ),
          storageOf(flags)
        ),
        hostProbe({ folder: watchedFolder(flags), port }),
        tls === null ? Layer.empty : Layer.succeed(CertificateProbe, tls.notices),
        pairingTarget(flags.publicUrl?.origin ?? localUrl(flags, port), () =>
          flags.trustedProxies.length > 0 ? null : (tls?.pair ?? null)
        ),
        syslog(flags),
        nativeScrypt,
        flags.publicUrl === null ? Layer.empty : Layer.effect(ServerIdentity, identityOf(flags.publicUrl))
      )
    )
  )
