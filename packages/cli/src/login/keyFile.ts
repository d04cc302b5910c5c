import { Effect, Redacted } from "effect"
import { randomBytes } from "node:crypto"
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { resolve } from "node:path"
import { attempt, Failure } from "../command/Failure.js"
import { optional, text, type Values } from "../command/Flag.js"
import type { DatabaseFlags } from "../database/Location.js"
import { makeDataFolder } from "../database/open.js"

export const secretKeyFlags = {
  secretKeyFile: optional(
    text("FILE"),
    "The key that encrypts LDAP, RADIUS, SAML and Kerberos secrets (default: secret.key in the data folder)"
  )
}

export type KeyFlags = DatabaseFlags & Values<typeof secretKeyFlags>

export interface KeyFile {
  readonly path: string
  readonly key: Redacted.Redacted
  /** Whether this call made the file. */
  readonly isNew: boolean
}

export const newKey = (): string => randomBytes(32).toString("hex")

/** The file appears whole or not at all, and of servers that start together in one folder only one makes it. */
const create = (path: string): boolean => {
  const partial = `${path}.${randomBytes(4).toString("hex")}.partial`
  try {
    writeFileSync(partial, `${newKey()}\n`, { mode: 0o600, flush: true })
    linkSync(partial, path)
    return true
  } catch (error) {
    if (existsSync(path)) return false
    throw error
  } finally {
    rmSync(partial, { force: true })
  }
}

/** Reads the key that the flags name. Only the default file is made when it is missing. */
export const openKeyFile = ({ secretKeyFile, dataDir }: KeyFlags): Effect.Effect<KeyFile, Failure> =>
  Effect.gen(function* () {
    const path = secretKeyFile === null ? resolve(dataDir, "secret.key") : resolve(secretKeyFile)
    const isNew =
      secretKeyFile === null &&
      !existsSync(path) &&
      (yield* Effect.zipRight(
        makeDataFolder(dataDir),
        attempt(`write ${path}`, () => create(path))
      ))
    // White space is no part of a key, so a copy with other line ends or a byte order mark is the same key.
    const key = yield* attempt(`read the secret key in ${path}`, () => readFileSync(path, "utf8").replace(/\s/g, ""))
    if (/^[!-~]{32,}$/.test(key)) return { path, key: Redacted.make(key), isNew }
    return yield* new Failure({
      message: `The secret key in ${path} must be at least 32 characters of ASCII text, as from: openssl rand -hex 32`
    })
  })
