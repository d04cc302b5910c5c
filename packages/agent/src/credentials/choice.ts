import { Effect } from "effect"
import { Failure } from "../Failure.js"
import { certificateSigner } from "./certificate.js"
import { ticketSigner } from "./kerberos.js"
import { type Proof, proofOf } from "./proof.js"

const ways = ["activation-code", "certificate", "kerberos"] as const

/** The flags that go with only some of the ways to pair. */
const companions = {
  "private-key": ["certificate"],
  principal: ["kerberos"],
  keytab: ["kerberos"],
  org: ["certificate", "kerberos"]
} as const

export const credentialFlags = [...ways, "private-key", "principal", "keytab", "org"] as const

export type CredentialFlags = {
  readonly [Name in (typeof credentialFlags)[number]]?: (Name extends "kerberos" ? boolean : string) | undefined
}

type Credential = { readonly activationCode: string } | { readonly proof: Proof }

const complaintAbout = (flags: CredentialFlags): string | undefined => {
  const [way, rival] = ways.filter((name) => flags[name] !== undefined)
  if (rival !== undefined) return `--${way} and --${rival} cannot both be given`
  for (const [name, needs] of Object.entries(companions)) {
    if (name in flags && !needs.some((need) => need === way)) return `--${name} needs --${needs.join(" or --")}`
  }
  return /^[1-9]\d{0,14}$/.test(flags.org ?? "1") ? undefined : "--org must be an org's number"
}

const hostOf = (url: string): string => new URL(url).hostname.replace(/^\[|\]$/g, "")

/** Checks the flags, and gives the step that makes what the server at a URL is shown. */
export const chooseCredential = (
  flags: CredentialFlags
): Effect.Effect<(url: string) => Effect.Effect<Credential, Failure>, Failure> =>
  Effect.gen(function* () {
    const complaint = complaintAbout(flags)
    if (complaint !== undefined) return yield* new Failure({ message: complaint })
    const { certificate, kerberos } = flags
    if (certificate === undefined && !kerberos) {
      const activationCode = flags["activation-code"] ?? process.env.FIREBREAK_ACTIVATION_CODE
      if (activationCode) return () => Effect.succeed({ activationCode })
      const message =
        "Give --activation-code, or set FIREBREAK_ACTIVATION_CODE. Or pair with --certificate or --kerberos"
      return yield* new Failure({ message })
    }
    const signer =
      certificate === undefined ? null : yield* certificateSigner(certificate, flags["private-key"] ?? certificate)
    return (url: string) =>
      Effect.map(signer === null ? ticketSigner(flags, hostOf(url)) : Effect.succeed(signer), (found) => ({
        proof: proofOf(found, Number(flags.org ?? 1), hostOf(url))
      }))
  })
