import { readdirSync, readFileSync } from "node:fs"

/** Devices that container and virtual machine managers make for themselves, by their usual names. */
const managed =
  /^(docker(\d+|_gwbridge)|br-[\da-f]{12}|(cni-)?podman\d+|cni\d+|nerdctl\d+|virbr\d+|(lxc|lxd|incus)br\d+|kube-(ipvs\d+|bridge|dummy-if)|nodelocaldns|flannel[.-].+|cilium_host|vxlan(-v6)?\.calico|weave)$/

/** What an absent file or folder holds is nothing. */
const orNone = <A>(read: () => ReadonlyArray<A>): ReadonlyArray<A> => {
  try {
    return read()
  } catch {
    return []
  }
}

const entriesOf = (device: string, folder = ""): ReadonlyArray<string> =>
  orNone(() => readdirSync(`/sys/class/net/${device}/${folder}`))

const rowsOf = (table: string): ReadonlyArray<ReadonlyArray<string>> =>
  orNone(() => readFileSync(`/proc/net/${table}`, "utf8").split("\n")).map((line) => line.trim().split(/\s+/))

const hasDefaultRoute = (device: string): boolean =>
  rowsOf("route").some((row) => row[0] === device && row[7] === "00000000") ||
  rowsOf("ipv6_route").some((row) => row[9] === device && row[1] === "00")

/** A network card, or a bond or VLAN on top of one. */
const isUplink = (port: string): boolean => entriesOf(port).some((entry) => /^(device|lower_.+)$/.test(entry))

/**
 * Whether an interface leads only to the host's own containers or guests. To leave out a real address would cut the
 * host off from its peers, so one that carries an uplink or a default route always counts as the host's.
 */
export const isContainerSide = (name: string): boolean => {
  const [device = name] = name.split(":")
  const ports = entriesOf(device, "brif")
  const holdsOnlyContainers = ports.length > 0 && ports.every((port) => port.startsWith("veth"))
  return (managed.test(device) || holdsOnlyContainers) && !ports.some(isUplink) && !hasDefaultRoute(device)
}
