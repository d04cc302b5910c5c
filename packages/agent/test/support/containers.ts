import { until } from "../../../../test-support/eventually.js"
import { type Host, Namespace } from "./network.js"

/** Gives a host Docker's bridge, a container behind it, masquerading, and the container's port 80 published as 8080. */
export const dockerOn = async (host: Host) => {
  const container = Object.assign(new Namespace(), { 4: "172.17.0.2", 6: "fd17::2" })
  host.ip(
    "link add docker0 type bridge",
    `link add veth1 type veth peer name eth0 netns ${container.name}`,
    "link set veth1 master docker0 up",
    "addr add 172.17.0.1/16 dev docker0",
    "addr add fd17::1/64 dev docker0 nodad",
    "link set docker0 up"
  )
  container.ip("addr add 172.17.0.2/16 dev eth0", "addr add fd17::2/64 dev eth0 nodad", "link set eth0 up")
  container.ip("route add default via 172.17.0.1", "route add default via fd17::1")
  host.exec("sh", "-c", "cd /proc/sys/net; echo 1 > ipv4/ip_forward; echo 1 > ipv6/conf/all/forwarding")
  host.exec(
    "nft",
    `table inet docker {
      chain published { type nat hook prerouting priority -100; iifname "eth0" meta nfproto ipv4 tcp dport 8080 dnat ip to 172.17.0.2:80; }
      chain leaving { type nat hook postrouting priority 100; iifname "docker0" oifname "eth0" masquerade; }
    }`
  )
  await until(() => /state UP/.test(host.ip("link show docker0")))
  return container
}
