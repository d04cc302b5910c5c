import { Console, Effect, Schema } from "effect"
import { readFile } from "node:fs/promises"
import { counted, printable, printJson, table } from "../analysis/text.js"
import { type Client, clientFlags, connect, credentialsHelp } from "../client/Client.js"
import { OptionalText, unknown } from "../client/names.js"
import { type Command, defineCommand } from "../command/Command.js"
import { cannot, Failure } from "../command/Failure.js"
import { optional, repeated, text, toggle } from "../command/Flag.js"
import { minuteText } from "./enforceReport.js"

const path = "/pairing_authorities"

const RevocationList = Schema.Struct({ next_update: OptionalText, revoked: Schema.Number })

const Authority = Schema.Struct({
  href: Schema.String,
  name: Schema.String,
  issuers: Schema.Array(
    Schema.Struct({ subject: Schema.String, expires_at: Schema.String, revocation_lists: Schema.Array(RevocationList) })
  ),
  service_keys: Schema.Array(Schema.Struct({ principal: Schema.String, version: Schema.Number })),
  is_keytab_set: Schema.Boolean
})
type Authority = typeof Authority.Type

const untilText = (time: string): string =>
  `${Date.parse(time) < Date.now() ? "RAN OUT at" : "until"} ${minuteText(time)} UTC`

const listText = ({ revoked, next_update: next }: typeof RevocationList.Type): string =>
  `${counted(revoked, "certificate")}${next === null ? "" : `, ${untilText(next)}`}`

const rowsOf = ({ name, issuers, service_keys: keys, is_keytab_set: isSet }: Authority): Array<Array<string>> => [
  ...issuers.map(({ subject, expires_at: expiresAt, revocation_lists: lists }) => [
    name,
    subject,
    untilText(expiresAt),
    lists.map(listText).join("; ") || "no list"
  ]),
  ...Array.from(new Map(keys.map((key) => [`${key.version} ${key.principal}`, key])).values(), (key) => [
    name,
    key.principal,
    isSet ? `key version ${key.version}` : "the keytab is LOST",
    "by the KDC"
  ])
]

const listing = (authorities: ReadonlyArray<Authority>): string =>
  table([["NAME", "ISSUER OR SERVICE", "VALID", "REVOKED"], ...authorities.flatMap(rowsOf)])

const listAll = (client: Client) => client.get(path, { max_results: 100_000 }, Schema.Array(Authority))

const pathOf = ({ href }: Pick<Authority, "href">): string => href.slice(href.indexOf(path))

const read = (file: string): Effect.Effect<Buffer, Failure> =>
  Effect.tryPromise({ try: () => readFile(file), catch: cannot(`read ${file}`) })

/**
 * Takes PEM or DER. Only blocks with the label are sent, so a private key in the same file stays here.
 * One that is cut short is sent too, for the server to refuse.
 */
const readPem = (file: string, label: "CERTIFICATE" | "X509 CRL"): Effect.Effect<string, Failure> =>
  Effect.flatMap(read(file), (bytes) => {
    const [begin, end] = [`-----BEGIN ${label}-----`, `-----END ${label}-----`]
    const blocks = bytes.toString().match(new RegExp(`${begin}[^-]*(?:${end})?`, "g"))
    if (blocks !== null) return Effect.succeed(blocks.join("\n"))
    const isDer = bytes[0] === 0x30
    const what = label === "CERTIFICATE" ? "certificate" : "revocation list"
    return isDer
      ? Effect.succeed([begin, bytes.toString("base64"), end].join("\n"))
      : new Failure({ message: `${file} holds no ${what} in DER, or in PEM saved as UTF-8` })
  })

const readAll = (files: ReadonlyArray<string>, label: "CERTIFICATE" | "X509 CRL") =>
  Effect.map(
    Effect.forEach(files, (file) => readPem(file, label)),
    (texts) => texts.join("\n") || undefined
  )

const readKeytab = (file: string): Effect.Effect<string, Failure> =>
  Effect.flatMap(read(file), (bytes) =>
    bytes[0] === 5
      ? Effect.succeed(bytes.toString("base64"))
      : new Failure({ message: `${file} is not a keytab. Give the binary file that ktadd or ktpass wrote` })
  )

const dryRun = toggle("Say what it would do, and change nothing")

export const setCommand: Command = defineCommand({
  details: `For a NAME that exists, it replaces what is given and keeps the rest.\n${credentialsHelp}`,
  flags: {
    issuer: repeated(text("FILE"), "The certificate of the authority that signs the hosts' own"),
    crl: repeated(text("FILE"), "A revocation list, which replaces its issuer's older one. Give none to remove all"),
    keytab: optional(text("FILE"), "The keys of the principal HTTP/<the server's name>"),
    dryRun,
    ...clientFlags
  },
  run: (flags, { operand: name, environment }) =>
    Effect.gen(function* () {
      const files = {
        certificates: yield* readAll(flags.issuer, "CERTIFICATE"),
        revocation_lists: flags.crl.join() === "none" ? "" : yield* readAll(flags.crl, "X509 CRL"),
        keytab: flags.keytab === null ? undefined : yield* readKeytab(flags.keytab)
      }
      if (flags.keytab !== null && flags.issuer.length + flags.crl.length > 0) {
        return yield* new Failure({
          message: "--keytab does not go with --issuer or --crl. Give each a NAME of its own"
        })
      }
      const client = yield* connect(flags, environment)
      const former = (yield* listAll(client)).value.find((authority) => authority.name === name)
      if ((files.certificates ?? files.keytab ?? (former && files.revocation_lists)) === undefined) {
        const message = former
          ? "Give --issuer, --crl or --keytab"
          : `"${name}" is new, so it needs --issuer or --keytab`
        return yield* new Failure({ message })
      }
      if (flags.dryRun) {
        const action = former ? "change" : "create"
        return yield* flags.json ? printJson({ name, action }) : Console.log(printable(`It would ${action} "${name}".`))
      }
      if (former) yield* client.put(pathOf(former), files)
      const { json, value } = yield* former
        ? client.get(pathOf(former), {}, Authority)
        : client.post(path, { name, ...files }, Authority)
      yield* flags.json ? printJson(json) : Console.log(listing([value]))
    })
})

export const listCommand: Command = defineCommand({
  details: credentialsHelp,
  flags: clientFlags,
  run: (flags, { environment }) =>
    Effect.gen(function* () {
      const { json, value } = yield* listAll(yield* connect(flags, environment))
      yield* flags.json
        ? printJson(json)
        : Console.log(value.length === 0 ? "Hosts pair only with keys." : listing(value))
    })
})

export const removeCommand: Command = defineCommand({
  details: `Hosts that have paired stay paired.\n${credentialsHelp}`,
  flags: { dryRun, ...clientFlags },
  run: (flags, { operand: name, environment }) =>
    Effect.gen(function* () {
      const client = yield* connect(flags, environment)
      const { value: all } = yield* listAll(client)
      const found = all.find((authority) => authority.name === name)
      if (found === undefined) {
        return yield* unknown(
          "pairing authority",
          name,
          all.map((authority) => authority.name)
        )
      }
      if (!flags.dryRun) yield* client.delete(pathOf(found))
      const heading = flags.dryRun ? "It would remove" : "Removed"
      yield* flags.json ? printJson(found) : Console.log(`${heading}:\n${listing([found])}`)
    })
})
