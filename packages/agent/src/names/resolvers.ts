import { Array as Arrays, Option } from "effect"
import { readdir } from "node:fs/promises"
import { type Address, isPeer, parseAddress } from "../addresses.js"
import { readIfThere } from "../sockets.js"

export interface Resolver {
  readonly address: Address
  /** The address as a socket takes it, which for a link-local one names the interface. */
  readonly host: string
}

export interface Resolvers {
  /** Those that programs on the host ask, by /etc/resolv.conf. */
  readonly configured: ReadonlyArray<Resolver>
  /** Those to which a stub on loopback passes queries on. Containers, and programs that bypass port 53, use them. */
  readonly upstream: ReadonlyArray<Resolver>
}

const mostResolvers = 8

const resolversIn = (texts: ReadonlyArray<string>): Array<Resolver> => {
  // A line of dnsmasq's for a single domain or another port does not match.
  const lines = texts.join("\n").matchAll(/^(?:nameserver[ \t]+|server=)([\da-f.:]+)(%[\w.-]+)?(?=\s|$)/gim)
  const found = Arrays.filterMap(lines, ([, text, zone = ""]) =>
    Option.map(parseAddress(text === "0.0.0.0" ? "127.0.0.1" : text), (address) => ({ address, host: address + zone }))
  )
  return Arrays.dedupeWith(found, (a, b) => a.address === b.address).slice(0, mostResolvers)
}

const isResolvedStub = ({ address }: Resolver): boolean => address === "127.0.0.53" || address === "127.0.0.54"

const dnsmasqFiles = async (): Promise<Array<string>> => [
  "/etc/dnsmasq.conf",
  ...(await readdir("/etc/dnsmasq.d").catch(() => []))
    .filter((name) => !/^[.#]|~$|\.(dpkg-\w+|rpm\w+|bak)$/.test(name))
    .map((name) => `/etc/dnsmasq.d/${name}`),
  "/run/dnsmasq/resolv.conf",
  "/run/NetworkManager/no-stub-resolv.conf"
]

export const readResolvers = async (): Promise<Resolvers> => {
  const listed = resolversIn([await readIfThere("/etc/resolv.conf")])
  // This is where the C library asks when the file names nobody.
  const configured = listed.length > 0 ? listed : resolversIn(["nameserver 127.0.0.1"])
  const stubs = configured.filter(({ address }) => !isPeer(address))
  const files = [
    ...(stubs.some(isResolvedStub) ? ["/run/systemd/resolve/resolv.conf"] : []),
    ...(stubs.every(isResolvedStub) ? [] : await dnsmasqFiles())
  ]
  const upstream = resolversIn(await Promise.all(files.map(readIfThere)))
  return { configured, upstream: upstream.filter(({ address }) => !configured.some((own) => own.address === address)) }
}
