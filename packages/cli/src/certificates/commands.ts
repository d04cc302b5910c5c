import {
  hostNamesOf,
  pairedHosts,
  readAuthority,
  replaceAuthority,
  retireSelfSigned,
  selfSignedInUse
} from "@firebreak/core/internal"
import { Array as Arr, Console, Effect } from "effect"
import { existsSync, renameSync } from "node:fs"
import { type Command, defineCommand } from "../command/Command.js"
import { attempt, Failure } from "../command/Failure.js"
import { toggle } from "../command/Flag.js"
import { asHost } from "../database/asHost.js"
import { databaseFlags } from "../database/Location.js"
import { filesIn, readSelfSigned, savePair, saveTrusted } from "./files.js"
import { newIssuer, refuseToStrand } from "./stranding.js"
import { newAuthority, publicPartOf } from "./x509.js"

const flags = { ...databaseFlags, cutOffAgents: toggle("Go ahead even though agents would have to pair again") }

export const retireCertificateCommand: Command = defineCommand({
  details: [
    "Within a minute every server presents a certificate of the authority's instead. Give API clients the present",
    "certificate.pem first. The command refuses while any agent has not fetched the authority."
  ].join("\n"),
  flags,
  run: ({ cutOffAgents, ...where }) =>
    Effect.gen(function* () {
      const [record, own] = [yield* readAuthority, yield* readSelfSigned(where.dataDir)]
      const certificates = Arr.unionWith(
        selfSignedInUse(record, Date.now()),
        own === null ? [] : [publicPartOf(own)],
        (a, b) => a.fingerprint === b.fingerprint
      )
      if (certificates.length === 0) return yield* Console.log("No self-signed certificate is in use.")
      const former = {
        fingerprints: certificates.map(({ fingerprint }) => fingerprint),
        name: "the self-signed certificate",
        remedy: "Upgrade or unpair them first, or add --cut-off-agents"
      }
      if (!cutOffAgents) yield* refuseToStrand("This", former, record?.authority.fingerprint ?? newIssuer)
      const files = filesIn(where.dataDir)
      if (record !== null) {
        yield* retireSelfSigned(record, certificates)
        if (own !== null) yield* saveTrusted(where.dataDir, [record.authority.pem])
      } else {
        // No server has made the authority yet, and the next start does.
        for (const file of [files.selfSignedKey, files.trust].filter((file) => existsSync(file))) {
          yield* attempt(`rename ${file}`, () => renameSync(file, `${file}.retired`))
        }
      }
      yield* Console.log("The self-signed certificate is retired.")
    }).pipe(asHost(where))
})

export const replaceAuthorityCommand: Command = defineCommand({
  details: [
    "Give it the data folder of a server, which then passes the authority on to the others. Every client needs the new",
    "certificate.pem, and every agent that trusts the old one must pair again."
  ].join("\n"),
  flags,
  run: ({ cutOffAgents, ...where }) =>
    Effect.gen(function* () {
      const hosts = yield* pairedHosts
      if (hosts.length > 0 && !cutOffAgents) {
        const message = `These agents may have to pair again: ${hostNamesOf(hosts)}. To go ahead, add --cut-off-agents`
        return yield* new Failure({ message })
      }
      const authority = yield* newAuthority
      // A running server would put the database's authority back into the folder, so the database changes first.
      yield* replaceAuthority(publicPartOf(authority.certificate))
      yield* savePair(where.dataDir, "authority", authority)
      yield* saveTrusted(where.dataDir, [authority.certificate.toString()])
      yield* Console.log(`The new authority is in ${filesIn(where.dataDir).trust}.`)
    }).pipe(asHost(where))
})
