import { expect } from "vitest"
import { eventually } from "../../../../test-support/eventually.js"
import { type Host, Namespace } from "./network.js"

/** A host's address on its bridge of containers. */
export const gateway = { 4: "172.17.0.1", 6: "fd17::1" }

export const turnForwardingOn = (host: Namespace) =>
  host.exec("sh", "-c", "cd /proc/sys/net; echo 1 > ipv4/ip_forward; echo 1 > ipv6/conf/all/forwarding")

/** What Docker makes of a host: a bridge, masquerading, and DNAT for each published port. */
export class Docker {
  private containers = 0

  constructor(readonly host: Host) {
    turnForwardingOn(host)
    host.ip(
      "link add docker0 type bridge mcast_snooping 0",
      `addr add ${gateway[4]}/16 dev docker0`,
      `addr add ${gateway[6]}/64 dev docker0 nodad`,
      // A router asks for its neighbours from its link-local address, which otherwise takes a second to be usable.
      "addr add fe80::17/64 dev docker0 nodad",
      "addr add fe80::77:" + host[4].split(".")[3] + "/64 dev eth0 nodad",
      "link set docker0 up"
    )
    host.exec(
      "nft",
      `table inet docker {
        chain published { }
        chain arriving { type nat hook prerouting priority -100; fib daddr type local jump published; }
        chain leaving {
          type nat hook postrouting priority 100;
          ip saddr 172.17.0.0/16 oifname != "docker0" masquerade
          ip6 saddr fd17::/64 oifname != "docker0" masquerade
        }
      }`
    )
  }

  /** A container that echoes TCP and UDP on the ports. */
  async run(ports: Array<number> = []): Promise<Host> {
    const number = 2 + this.containers++
    const container = Object.assign(new Namespace(), { 4: `172.17.0.${number}`, 6: `fd17::${number}` })
    this.host.ip(
      `link add veth${number} type veth peer name eth0 netns ${container.name}`,
      `link set veth${number} master docker0 up`
    )
    container.ip(
      `addr add ${container[4]}/16 dev eth0`,
      `addr add ${container[6]}/64 dev eth0 nodad`,
      "link set eth0 up",
      ...[4, 6].map((family) => `route add default via ${gateway[family]}`)
    )
    await container.order("listen", { addresses: [container[4], container[6]], ports })
    await eventually(() =>
      expect(this.host.ip("link show docker0") + container.ip("link show eth0")).toMatch(/(state UP[^]*){2}/)
    )
    return container
  }

  publish(port: number, container: Host, containerPort: number) {
    const rule = `add rule inet docker published meta l4proto { tcp, udp } th dport ${port} dnat`
    this.host.exec(
      "nft",
      `${rule} ip to ${container[4]}:${containerPort}; ${rule} ip6 to [${container[6]}]:${containerPort}`
    )
  }
}
