import { hostProbe, nativeScrypt } from "@firebreak/connectors"
import { engineLayer, type EngineServices, ServerIdentity, type StorageError } from "@firebreak/core"
import type { Storage } from "@firebreak/core/ports"
import { Layer } from "effect"
import { existsSync } from "node:fs"
import { dirname } from "node:path"
import type { Failure } from "../command/Failure.js"
import { locate } from "../database/Location.js"
import { anyStorage } from "../database/open.js"
import { identityOf } from "./addresses.js"
import type { ServeFlags } from "./flags.js"

/** The disk that matters is the one that this server writes to. */
const watchedFolder = (flags: ServeFlags): string => {
  const location = locate(flags)
  if (location.type === "sqlite") return dirname(location.filename)
  return existsSync(flags.dataDir) ? flags.dataDir : "."
}

/** The engine with a server's adapter behind each of its ports. A new connector is one more line here. */
export const serverEngine = (flags: ServeFlags): Layer.Layer<EngineServices | Storage, StorageError | Failure> =>
  Layer.provideMerge(
    engineLayer,
    Layer.mergeAll(
      anyStorage(flags),
      hostProbe({ folder: watchedFolder(flags) }),
      nativeScrypt,
      flags.publicUrl === null ? Layer.empty : Layer.effect(ServerIdentity, identityOf(flags.publicUrl))
    )
  )
