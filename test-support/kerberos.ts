import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import { until } from "./eventually.js"
import { scratchFolder } from "./folder.js"
import { freePort } from "./port.js"
import type { Requirement } from "./requirement.js"

const PATH = `${process.env.PATH}:/usr/sbin`

export const kerberosInstalled: Requirement = {
  isMet: ["krb5kdc", "kadmin.local", "kvno"].every(
    (program) => spawnSync("sh", ["-c", `command -v ${program}`], { env: { PATH } }).status === 0
  ),
  advice: "Install MIT Kerberos (on Debian: apt install krb5-kdc krb5-admin-server krb5-user)."
}

/** Where the KDC listens, and how a process is started there. */
interface Place {
  readonly address: string
  spawn(command: Array<string>, options: object): ChildProcess
}

const loopback: Place = {
  address: "127.0.0.1",
  spawn: ([program = "", ...args], options) => {
    const child = spawn(program, args, options)
    const exited = once(child, "exit")
    onTestFinished(async () => void (child.kill("SIGKILL"), await exited))
    return child
  }
}

/** A realm with a real KDC, all of whose files are in a folder of its own. */
export class Realm {
  private readonly folder = scratchFolder()
  private count = 0
  /** What makes Kerberos's programs use this realm, and none of the machine's files. */
  readonly env = { KRB5_CONFIG: join(this.folder, "krb5.conf"), KRB5_KDC_PROFILE: join(this.folder, "krb5.conf") }

  private constructor(readonly name: string) {}

  static async start(name = "EXAMPLE.TEST", place = loopback) {
    const realm = new Realm(name)
    const [endpoint, log] = [`${place.address}:${await freePort()}`, join(realm.folder, "kdc.log")]
    writeFileSync(
      realm.env.KRB5_CONFIG,
      `[libdefaults]
        default_realm = ${name}
        dns_lookup_kdc = false
        dns_lookup_realm = false
        dns_canonicalize_hostname = false
        qualify_shortname = ""
        udp_preference_limit = 1
      [realms]
        ${name} = {
          kdc = ${endpoint}
          kdc_listen = ""
          kdc_tcp_listen = ${endpoint}
          database_name = ${realm.folder}/principals
          key_stash_file = ${realm.folder}/stash
        }
      [logging]
        default = FILE:${log}\n`.replace(/^ +/gm, "")
    )
    realm.run("kdb5_util", "create", "-s", "-P", "a master password")
    place.spawn(["krb5kdc", "-n"], { env: { PATH, ...realm.env }, stdio: "ignore" })
    await until(() => existsSync(log) && readFileSync(log, "utf8").includes("commencing operation"))
    return realm
  }

  admin(...command: Array<string>) {
    return this.run("kadmin.local", ...command)
  }

  /** Gives a principal new keys, and returns the keytab that holds them. */
  rekey(principal: string, ...flags: Array<string>) {
    const keytab = join(this.folder, `${this.count++}.keytab`)
    this.admin("ktadd", "-k", keytab, ...flags, principal)
    return keytab
  }

  add(principal: string, ...flags: Array<string>) {
    this.admin("addprinc", "-randkey", principal)
    return this.rekey(principal, ...flags)
  }

  private run(program: string, ...args: Array<string>) {
    return execFileSync(program, args, { env: { PATH, ...this.env }, encoding: "utf8", stdio: "pipe" })
  }
}
