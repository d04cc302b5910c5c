import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { onTestFailed } from "vitest"
import { until } from "../../../../test-support/eventually.js"
import { scratchFolder } from "../../../../test-support/folder.js"
import { allOf, installed } from "../../../../test-support/requirement.js"
import type { PairedHost } from "./lab.js"
import { type Namespace, namespaces } from "./network.js"

export const namespacesAndDnsmasq = allOf(namespaces, installed("dnsmasq-base", "dnsmasq"))

/** Starts dnsmasq on the addresses. It knows only what its flags say. */
export const dnsmasq = async (namespace: Namespace, addresses: Array<string>, flags: Array<string>) => {
  const child = namespace.spawn([
    ...["dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--bind-interfaces"],
    ...["--log-queries", `--listen-address=${addresses.join()}`, ...flags]
  ])
  const server = { log: "", stop: () => (child.kill(), once(child, "exit")) }
  child.stderr.setEncoding("utf8").on("data", (data) => (server.log += data))
  await until(() => server.log.includes("started"))
  return server
}

/** The resolvers that some programs see, in a mount namespace of their own. The machine's files stay as they are. */
export class ResolverFiles {
  private readonly folder = scratchFolder()

  constructor(configured: Array<string>, behindStub: Array<string> = []) {
    this.set(configured)
    this.write("upstream.conf", behindStub)
  }

  set(configured: Array<string>) {
    this.write("resolv.conf", configured)
  }

  /** What goes before a command that is to see these files. */
  get prefix() {
    const steps = [
      'mount --bind "$0/resolv.conf" /etc/resolv.conf',
      "mount -t tmpfs tmpfs /run",
      "mkdir -p /run/systemd/resolve",
      'ln -s "$0/upstream.conf" /run/systemd/resolve/resolv.conf',
      'exec "$@"'
    ]
    return ["unshare", "--mount", "sh", "-c", steps.join(" && "), this.folder]
  }

  run(agent: PairedHost, prefix: Array<string> = []) {
    const flags = ["run", "--check-seconds=0.3", "--report-seconds=0.3"]
    const running = agent.command(flags, { prefix: [...this.prefix, ...prefix] })
    onTestFailed(() => console.error(`The agent said:\n${running.output.stderr}`))
    return running
  }

  /** Runs visitor.js, and gives `connected`, `refused`, `unresolved` or `silence`. */
  async visit(from: Namespace, order: object) {
    const visitor = fileURLToPath(new URL("visitor.js", import.meta.url))
    const child = from.spawn([...this.prefix, process.execPath, visitor, JSON.stringify(order)], {
      stdio: ["ignore", "pipe", "inherit"]
    })
    return (await text(child.stdout)).trim()
  }

  private write(file: string, addresses: Array<string>) {
    writeFileSync(join(this.folder, file), addresses.map((address) => `nameserver ${address}\n`).join(""))
  }
}
