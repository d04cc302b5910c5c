import { execFileSync } from "node:child_process"
import { appendFileSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { scratchFolder } from "./folder.js"
import { installed } from "./requirement.js"

export const opensslInstalled = installed("openssl", "openssl")

const configuration = `
[ca]
default_ca = own
[own]
database = index.txt
new_certs_dir = .
rand_serial = yes
unique_subject = no
default_md = default
policy = any
[any]
[first]
2.5.29.20 = DER:020101
[second]
2.5.29.20 = DER:020102
[since_second]
2.5.29.27 = critical,DER:020102
[authorities_only]
issuingDistributionPoint = critical,onlyCA:TRUE
`

const forAuthorities = ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign,cRLSign"]
const forHosts = ["keyUsage=critical,digitalSignature", "extendedKeyUsage=clientAuth"]

const timeIn = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString().replace(/[-:T]|\.\d+/g, "")

interface Options {
  /** As `openssl req -newkey` takes it, or the name of a curve. */
  readonly key?: string
  /** From and until when it is valid, in days from now. */
  readonly days?: readonly [number, number]
  readonly extensions?: ReadonlyArray<string>
  readonly flags?: ReadonlyArray<string>
}

export interface Issued {
  readonly file: string
  readonly keyFile: string
  readonly pem: string
}

/** A certificate authority that `openssl ca` runs. */
export class Authority {
  readonly folder = scratchFolder()
  readonly own: Issued
  private count = 0

  constructor(subject: string, { parent, ...options }: Options & { parent?: Authority } = {}) {
    writeFileSync(join(this.folder, "ca.cnf"), configuration)
    writeFileSync(join(this.folder, "index.txt"), "")
    this.own = (parent ?? this).issue(subject, { extensions: forAuthorities, days: [-30, 30], ...options })
  }

  openssl(...args: Array<string>) {
    return execFileSync("openssl", args, { cwd: this.folder, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 26 })
  }

  issue(subject: string, { key = "P-256", days = [-1, 7], extensions = forHosts, flags = [] }: Options = {}): Issued {
    const stem = join(this.folder, String(this.count++))
    const [file, keyFile] = [`${stem}.pem`, `${stem}.key`]
    const kind = key.startsWith("P-") ? ["ec", "-pkeyopt", `ec_paramgen_curve:${key}`] : [key]
    const request = ["-utf8", "-multivalue-rdn", "-subj", subject, "-nodes", "-keyout", keyFile, "-out", "request"]
    this.openssl("req", "-new", "-newkey", ...kind, ...request)
    writeFileSync(join(this.folder, "extensions"), extensions.join("\n"))
    const signer = this.own === undefined ? ["-selfsign", "-keyfile", keyFile] : this.signer
    const terms = ["-startdate", timeIn(days[0]), "-enddate", timeIn(days[1]), "-extfile", "extensions", ...flags]
    this.ca(...signer, "-batch", "-notext", "-preserveDN", "-in", "request", "-out", file, ...terms)
    return { file, keyFile, pem: readFileSync(file, "utf8") }
  }

  revoke({ file }: Issued) {
    this.ca(...this.signer, "-revoke", file, "-crl_reason", "keyCompromise")
  }

  /** Revokes certificates that were never made. */
  revokeMany(count: number) {
    const line = (_: unknown, index: number) =>
      `R\t${timeIn(1)}\t200101000000Z,superseded\t${(2 ** 28 + index).toString(16)}\tunknown\t/CN=gone\n`
    appendFileSync(join(this.folder, "index.txt"), Array.from({ length: count }, line).join(""))
  }

  /** Its revocation list in PEM, which is good for so many days. */
  list(days = 7, ...flags: Array<string>) {
    return this.ca(...this.signer, "-gencrl", "-crl_lastupdate", timeIn(-10), "-crl_nextupdate", timeIn(days), ...flags)
  }

  private get signer() {
    return ["-cert", this.own.file, "-keyfile", this.own.keyFile]
  }

  private ca(...args: Array<string>) {
    return this.openssl("ca", "-config", "ca.cnf", ...args)
  }
}
