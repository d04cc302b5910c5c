// The policy's links as connections of charon's: one for each of the host's addresses and each far address of its family.
//
// A link is a tunnel that carries all traffic between its two addresses, and the firewall judges what comes out of it. So
// the ends need not agree on ports. kernel-libipsec can do neither ports nor transport mode, and a host that uses it
// must be able to link to one that does not.
import { createHash } from "node:crypto"
import { familyOf } from "../addresses.js"
import type { Links } from "../protocol.js"
import { ownRequestIds } from "../rules/ipsec.js"
import { boundsOf } from "../rules/peers.js"
import type { Credentials } from "./credentials.js"
import type { Message } from "./vici.js"

export interface Connection {
  /** It changes with all that an open link must not outlive, which the host's renewed certificate is not. */
  readonly name: string
  readonly remote: string
  /** Connections of one group are ways to the same party, of which one is enough. */
  readonly group: string
  /** False for a peer that is known to be offline. */
  readonly isExpected: boolean
  /** Of two hosts, the one that does not go first waits a moment, or both would make a link. */
  readonly goesFirst: boolean
  readonly settings: Message
}

export const isOwnConnection = (name: string): boolean => /^firebreak-[\da-f]{16}$/.test(name)

/**
 * The kernel's IPsec would put neighbour discovery into the tunnel, which cannot work before the neighbour is found.
 * kernel-libipsec does not, and would take this for a reason to route to the peer through a tunnel that is down.
 */
const discoveryBypass = (name: string, local: string, remote: string): Message => {
  const selectors = (address: string) => [135, 136].map((type) => `${address}[ipv6-icmp/${type}]`)
  const bypass = { mode: "pass", start_action: "trap", local_ts: selectors(local), remote_ts: selectors(remote) }
  return familyOf(local) === 6 ? { [`${name}-discovery`]: bypass } : {}
}

type FarEnd = Pick<Connection, "remote" | "group" | "isExpected"> & {
  readonly isHost: boolean
  readonly networks: ReadonlyArray<string>
  readonly proof: Message
}

/** What the connections depend on at this end. */
export interface NearEnd {
  readonly addresses: ReadonlyArray<string>
  readonly own: Credentials
  readonly usesKernel: boolean
}

const connectionOf = (local: string, far: FarEnd, { own, usesKernel }: NearEnd): Connection => {
  const { remote, group, isExpected, isHost, networks, proof } = far
  const hash = createHash("sha256")
    .update(JSON.stringify([local, own.identity, remote, networks, proof]))
    .digest()
  const name = `firebreak-${hash.toString("hex", 0, 8)}`
  const tunnel = {
    local_ts: [local],
    remote_ts: networks,
    esp_proposals: ["aes256gcm16", "aes256-sha256"],
    reqid: `${ownRequestIds.first + (hash.readUInt32BE() % ownRequestIds.count)}`
  }
  const settings = {
    version: "2",
    local_addrs: [local],
    remote_addrs: [remote],
    proposals: ["aes256gcm16-prfsha256-ecp256", "aes256-sha256-ecp256-modp2048"],
    // Two hosts have a link for each pair of addresses, under the same two names.
    unique: "never",
    mobike: "no",
    dpd_delay: "10s",
    send_cert: "always",
    local: { auth: "pubkey", id: own.identity, certs: [own.certificate] },
    remote: { auth: "pubkey", ...proof },
    children: { [name]: tunnel, ...(isHost && usesKernel && discoveryBypass(name, local, remote)) }
  }
  return { name, remote, group, isExpected, goesFirst: !isHost || local < remote, settings }
}

/**
 * A tunnel takes all traffic for its networks, so one to the server's would cut the agent off whenever the gateway does not
 * carry it, and no later policy could mend that. Such a network gets no tunnel, and its rules' traffic is dropped.
 */
export const apartFromServer = (
  links: Links,
  server: ReadonlyArray<string>
): { readonly links: Links; readonly leftOut: ReadonlyArray<string> } => {
  const holdsServer = (network: string): boolean => {
    const [first, last] = boundsOf(network)
    return server
      .filter((address) => familyOf(address) === familyOf(network))
      .map((address) => boundsOf(address)[0])
      .some((address) => first <= address && address <= last)
  }
  const gateways = links.gateways
    .map((gateway) => ({ ...gateway, networks: gateway.networks.filter((network) => !holdsServer(network)) }))
    .filter(({ networks }) => networks.length > 0)
  return {
    links: { ...links, gateways },
    leftOut: links.gateways.flatMap(({ networks }) => networks.filter(holdsServer))
  }
}

export const connectionsFor = (links: Links, near: NearEnd): Array<Connection> => {
  const { addresses, own } = near
  const hosts = links.peers
    .filter(({ identity }) => identity !== own.identity)
    .map(({ address, identity, online }) => ({
      remote: address,
      group: `${identity} ${familyOf(address)}`,
      isExpected: online,
      isHost: true,
      networks: [address],
      proof: { id: identity, cacerts: [own.authority] }
    }))
  const gateways = links.gateways.map(({ address, name, networks, ikeId, certificate }) => ({
    remote: address,
    group: `gateway ${name}`,
    isExpected: true,
    isHost: false,
    networks,
    proof: { ...(ikeId !== null && { id: ikeId }), certs: [certificate] }
  }))
  return [...hosts, ...gateways].flatMap((far) =>
    addresses.filter((local) => familyOf(local) === familyOf(far.remote)).map((local) => connectionOf(local, far, near))
  )
}
