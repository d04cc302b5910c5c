import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, inject, onTestFailed } from "vitest"
import { eventually } from "../../../../test-support/eventually.js"
import { scratchFolder } from "../../../../test-support/folder.js"
import { allOf, installed } from "../../../../test-support/requirement.js"
import { type Namespace, namespaces } from "./network.js"

const charon = "/usr/lib/ipsec/charon"

export const strongSwan = allOf(
  namespaces,
  installed("strongswan-charon strongswan-swanctl tcpdump", charon, "swanctl", "tcpdump"),
  installed(
    "libcharon-extra-plugins libstrongswan-standard-plugins",
    ...["kernel-libipsec", "openssl"].map((name) => `/usr/lib/ipsec/plugins/libstrongswan-${name}.so`)
  )
)

/** Every agent of the tests is given this, so that none finds a charon of the machine's own. */
export const charonSocketOf = ({ name }: Namespace) => join(inject("runFolder"), `${name}.vici`)

const plugins =
  "random nonce openssl pem pkcs1 pkcs8 x509 pubkey hmac kdf drbg constraints kernel-netlink socket-default vici"

/** The settings that docs/guides/secure-connect.md gives for a kernel without ESP. */
const inUserSpace = `
  kernel-libipsec { allow_peer_ts = yes }
  kernel-netlink { fwmark = !0x42 }
  socket-default { fwmark = 0x42 }`.replace(/{ (.*) }/g, "{\n$1\n}")

/** A real charon in a namespace. */
export class Charon {
  readonly folder = scratchFolder()
  log = ""
  private child: ReturnType<Namespace["spawn"]>

  private constructor(private readonly host: Namespace) {}

  static async start(host: Namespace, { usesKernel = false } = {}) {
    const daemon = new Charon(host)
    writeFileSync(
      join(daemon.folder, "strongswan.conf"),
      `charon {
        load = ${usesKernel ? "" : "kernel-libipsec"} ${plugins}
        filelog {\n stderr {\n default = 1\n enc = -1\n net = -1\n flush_line = yes\n }\n }
        plugins {\n vici {\n socket = unix://${charonSocketOf(host)}\n }\n ${usesKernel ? "" : inUserSpace}\n }
      }
      swanctl {\n load = pem pkcs1 x509 openssl\n }\n`
    )
    onTestFailed(() => console.error(`The charon of ${host.name} said:\n${daemon.log.slice(-6000)}`))
    await daemon.start()
    return daemon
  }

  /** The place of its pid file is fixed, so each has a /run of its own. */
  async start() {
    this.child = this.host.spawn(["unshare", "--mount", "sh", "-c", `mount -t tmpfs none /run && exec ${charon}`], {
      env: this.environment,
      stdio: ["ignore", "ignore", "pipe"]
    })
    this.child.stderr.on("data", (data) => (this.log += data))
    await eventually(() => this.swanctl("--stats"))
  }

  async kill() {
    this.child.kill("SIGKILL")
    await once(this.child, "exit")
  }

  swanctl(...args: Array<string>) {
    const uri = ["--uri", `unix://${charonSocketOf(this.host)}`]
    return execFileSync("swanctl", [...args, ...uri], { env: this.environment, encoding: "utf8", stdio: "pipe" })
  }

  /** As an operator does. That unloads every connection and key which is not in the files. */
  loadAll(configuration: string, files: Record<string, string> = {}) {
    for (const [path, content] of Object.entries({ ...files, "swanctl.conf": configuration })) {
      mkdirSync(join(this.folder, path, ".."), { recursive: true })
      writeFileSync(join(this.folder, path), content)
    }
    this.swanctl("--load-all")
  }

  connections() {
    return this.swanctl("--list-conns").match(/^[\w-]+(?=: IKE)/gm) ?? []
  }

  /** The numbers of the established associations whose connection's name starts so. */
  links(prefix = "firebreak-") {
    return [...this.swanctl("--list-sas").matchAll(/^([\w-]+): #(\d+), ESTABLISHED/gm)].flatMap(([, name, number]) =>
      name.startsWith(prefix) ? number : []
    )
  }

  private get environment() {
    return { PATH: process.env.PATH, STRONGSWAN_CONF: join(this.folder, "strongswan.conf"), SWANCTL_DIR: this.folder }
  }
}

/** Starts tcpdump on the bridge, and gives a function that tells all the bytes that have crossed it. */
export const capture = async (bridge: Namespace) => {
  const child = bridge.spawn(["tcpdump", "-i", "br0", "--immediate-mode", "-U", "-w", "-"])
  const output = { stdout: "", stderr: "" }
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("latin1").on("data", (data) => (output[name] += data))
  await eventually(() => expect(output.stderr).toContain("listening on"))
  return () => output.stdout
}
