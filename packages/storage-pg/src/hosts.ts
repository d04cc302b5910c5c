import type { StorageError } from "@firebreak/core"
import type { Database } from "@firebreak/storage-sql"
import { Effect, Either, Redacted } from "effect"
import { pgMachine } from "./standbys.js"
import { parseUrl } from "./url.js"

/** The names and addresses of a URL's hosts. A socket's folder is none, and a URL that cannot be read has none. */
export const pgHosts = (url: Redacted.Redacted): ReadonlyArray<string> =>
  Either.match(parseUrl(Redacted.value(url)), {
    onLeft: () => [],
    onRight: ({ endpoints }) =>
      [...new Set(endpoints.map(({ host }) => host || process.env["PGHOST"] || "localhost"))].filter(
        (host) => !host.startsWith("/")
      )
  })

/** The address at which the primary itself listens, which is not the URL's when a pooler or a virtual address is between. */
export const pgOwnAddresses = (database: Database["Type"]): Effect.Effect<ReadonlyArray<string>, StorageError> =>
  Effect.map(pgMachine(database), (machine) => (machine?.ipAddress ? [machine.ipAddress] : []))
