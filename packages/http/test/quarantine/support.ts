import { expect } from "vitest"
import { agentClientOf, hostOf, pairingKey } from "../../../../test-support/agents.js"
import { basic } from "../../../../test-support/api.js"
import { org, ref, start } from "../support.js"

export const path = `${org}/quarantine`
export const reason = "Beaconing"
const able = ["essential_traffic", "forwarded_traffic", "open_connections", "quarantine"]

export const arrange = async (options = {}) => {
  const api = await start({ remoteAddress: (request) => request.headers.get("peer"), ...options })
  const post = async (below: string, body: object) => {
    const answer = await api.send("POST", `${path}${below}`, body)
    expect(answer.status, answer.text).toBe(200)
    return answer.body
  }

  /** `from` is where the request comes from, `as` the host whose credentials it shows, and `into` the key's workload. */
  const pair = async (hostname, addresses, { from = addresses[0], as, into, profile, ...facts } = {}) => {
    const key = await pairingKey(api, profile)
    const code = into && (await api.create(`${key.profile}/pairing_key`, { workload: ref(into) })).activation_code
    const request = {
      activation_code: code ?? key.code,
      capabilities: able,
      ...hostOf(hostname, ...addresses),
      ...facts
    }
    const answer = await agentClientOf(api.handler, as?.authorization).send("POST", "/pair", request, { peer: from })
    expect(answer.status, answer.text).toBe(201)
    const authorization = basic(answer.body.auth_username, answer.body.secret)
    const client = agentClientOf(api.handler, authorization)
    const beat = async (body = {}) => (await client.send("POST", "/heartbeat", body)).body
    const apply = async () => beat({ applied_digest: (await client.read("/policy")).digest })
    const announce = (status) => client.send("POST", "/status", { status })
    return { ...client, href: answer.body.workload.href, authorization, beat, apply, announce }
  }

  return {
    api,
    post,
    pair,
    imported: (name, addresses, fields = {}) => api.workload(name, { ...hostOf(name, ...addresses), ...fields }),
    quarantine: (...hosts) => post("", { workloads: hosts.map(ref), reason }),
    release: (...hosts) => post("/release", { workloads: hosts.map(ref) }),
    unpair: (host) => api.send("PUT", `${org}/workloads/unpair`, { workloads: [ref(host)], firewall_restore: "saved" }),
    quarantineOf: async ({ href }) => (await api.read(href)).quarantine,
    quarantined: async () => (await api.found(`${org}/workloads`, { quarantined: true }, "hostname")).sort(),
    events: (type) => api.read(`${org}/events?event_type=${type}`)
  }
}
