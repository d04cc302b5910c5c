// Reads a connection URL as libpq writes it, and gives URLs that node-postgres understands. That library knows one host,
// insists on TLS under `sslmode=prefer`, takes `system` for a file's name, and ignores parameters that it does not know.
import { StorageError } from "@firebreak/core"
import { Array as Arr, Either, Redacted } from "effect"
import { existsSync } from "node:fs"

/** One way to reach the database. */
export interface Endpoint {
  /** The host and port, for messages. */
  readonly name: string
  /** Empty for the default. */
  readonly host: string
  readonly url: Redacted.Redacted
  /** It is the endpoint before it without TLS, and is tried only if that host declines TLS. */
  readonly isFallback: boolean
}

export interface Target {
  readonly endpoints: Arr.NonEmptyReadonlyArray<Endpoint>
  readonly connectTimeoutMillis: number | null
}

const anyValue = /^/

/** Every parameter that is honoured, with the values of it that are. */
const supported: ReadonlyMap<string, RegExp> = new Map([
  ...[
    ...["host", "port", "user", "password", "options", "application_name", "fallback_application_name"],
    ...["client_encoding", "statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout", "query_timeout"],
    ...["ssl", "sslcert", "sslkey", "sslrootcert", "sslnegotiation", "uselibpqcompat"]
  ].map((name) => [name, anyValue] as const),
  ["sslmode", /^(disable|prefer|require|verify-ca|verify-full|no-verify)$/],
  ["connect_timeout", /^[1-9]\d{0,2}$/],
  ["target_session_attrs", /^(any|primary|read-write)$/],
  ["load_balance_hosts", /^disable$/],
  ["channel_binding", /^(disable|prefer)$/],
  ["gssencmode", /^(disable|prefer)$/]
])

/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep the authorities that the system trusts. */
const systemBundles = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem"
]

type Parsed<A> = Either.Either<A, StorageError>

const refuse = (reason: string): Parsed<never> =>
  Either.left(new StorageError({ message: `The database URL ${reason}` }))

const malformed = (): Parsed<never> =>
  refuse("must read postgres://user:password@host:port/name, with punctuation percent-encoded")

const checkParameters = (parameters: URLSearchParams): Parsed<void> => {
  for (const [name, value] of parameters) {
    const values = supported.get(name)
    if (values === undefined) return refuse(`has the parameter ${name}, which is not supported`)
    if (!values.test(value)) return refuse(`has ${name}=${value}, which is not supported`)
  }
  return Either.void
}

/** Where the system keeps no bundle, Node's own authorities serve. */
const trustSystem = (parameters: URLSearchParams): Parsed<void> => {
  const mode = parameters.get("sslmode") ?? "verify-full"
  // Anybody can get a certificate from a public authority, so only the name in it proves anything.
  if (mode !== "verify-full") return refuse(`has sslrootcert=system, which needs sslmode=verify-full and not ${mode}`)
  const bundle = process.env["SSL_CERT_FILE"] || systemBundles.find((file) => existsSync(file))
  parameters.set("sslmode", mode)
  if (bundle === undefined) parameters.delete("sslrootcert")
  else parameters.set("sslrootcert", bundle)
  return Either.void
}

const changed = (parameters: URLSearchParams, changes: Readonly<Record<string, string>>): URLSearchParams =>
  new URLSearchParams({ ...Object.fromEntries(parameters), ...changes })

/** The parameters to try on each host, in order. */
const attemptsOf = (parameters: URLSearchParams): Arr.NonEmptyArray<URLSearchParams> =>
  parameters.get("sslmode") === "prefer"
    ? [
        // Under libpq's rules, `require` checks the certificate only if `sslrootcert` is given.
        changed(parameters, { sslmode: "require", uselibpqcompat: "true" }),
        changed(parameters, { sslmode: "disable" })
      ]
    : [parameters]

interface Address {
  /** Empty for the default. */
  readonly host: string
  readonly port: string
}

/** The hosts before the path, or else those of the `host` parameter. One port serves for all of those. */
const addressesOf = (authority: string, parameters: URLSearchParams): Parsed<Arr.NonEmptyReadonlyArray<Address>> => {
  const written = authority.split(",").map((each) => /^(?:\[([\da-f:.]+)\]|([^:[\]]*))(?::(\d*))?$/i.exec(each))
  if (written.includes(null)) return malformed()
  return Either.gen(function* () {
    const named = yield* Either.orElse(
      Either.try(() => written.map((parts) => decodeURIComponent(parts?.[1] ?? parts?.[2] ?? ""))),
      malformed
    )
    const hosts = parameters.get("host")?.split(",") ?? named
    const ports = parameters.get("port")?.split(",") ?? written.map((parts) => parts?.[3] ?? "")
    if (ports.some((port) => !/^\d*$/.test(port) || Number(port) > 65_535)) return yield* malformed()
    if (!Arr.isNonEmptyArray(hosts) || (ports.length !== 1 && ports.length !== hosts.length)) {
      return yield* refuse(`has ${ports.length} ports for ${hosts.length} hosts`)
    }
    return Arr.map(hosts, (host, index) => ({ host, port: ports[index] ?? ports[0] ?? "" }))
  })
}

export const parseUrl = (url: string): Parsed<Target> =>
  Either.gen(function* () {
    // A password with a bare "/", "?" or "#" would be read as part of the host or path, and show up in errors.
    const parts = /^postgres(?:ql)?:\/\/([^/?#]*@)?([^/?#@]*)(?:(\/[^?#@]*)(\?[^#]*)?|(\?[^#@]*))?$/.exec(url)
    if (parts === null) return yield* malformed()
    const [, user = "", authority = "", path = "/", afterPath, afterHost] = parts
    const parameters = new URLSearchParams(afterPath ?? afterHost)
    const addresses = yield* addressesOf(authority, parameters)
    yield* checkParameters(parameters)
    if (parameters.get("sslrootcert") === "system") yield* trustSystem(parameters)
    if (process.env["PGSSLMODE"] === "prefer" && !parameters.has("sslmode") && !parameters.has("ssl")) {
      parameters.set("sslmode", "prefer")
    }
    const endpoints = Arr.flatMap(addresses, ({ host, port }) =>
      Arr.map(attemptsOf(parameters), (attempt, index) => ({
        name: `${host || "localhost"}:${port || 5432}`,
        host,
        // As parameters, an IPv6 address and a socket's folder need no syntax of their own.
        url: Redacted.make(`postgres://${user}${path}?${changed(attempt, { host, port })}`),
        isFallback: index > 0
      }))
    )
    const seconds = parameters.get("connect_timeout")
    return { endpoints, connectTimeoutMillis: seconds === null ? null : 1000 * Number(seconds) }
  })
