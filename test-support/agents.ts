import { basic, clientOf } from "./api.js"

type Handler = (request: Request) => Promise<Response>

/** A client of the agent protocol, which lies beside /api/v2 and not below it. */
export const agentClientOf = (handler: Handler, authorization?: string) => clientOf(handler, authorization, "/agent/v1")

export const hostOf = (hostname: string, ...addresses: Array<string>) => ({
  hostname,
  os_id: "ubuntu-x86_64-jammy",
  interfaces: addresses.map((address, index) => ({ name: `eth${index}`, address }))
})

type Api = ReturnType<typeof clientOf> & { readonly handler: Handler }

/** A new pairing profile of org 1, and a key of it. */
export const pairingKey = async (api: Api, fields: object = {}) => {
  const { href } = await api.create("/orgs/1/pairing_profiles", { enabled: true, ...fields })
  return { profile: href, code: (await api.create(`${href}/pairing_key`, {})).activation_code }
}

/** Pairs a host under a profile of its own, and gives a client with its credentials. */
export const pairHost = async (api: Api, host: object, profile: object = {}) => {
  const { code } = await pairingKey(api, profile)
  const paired = await agentClientOf(api.handler).create("/pair", { activation_code: code, ...host })
  const authorization = basic(paired.auth_username, paired.secret)
  const client = agentClientOf(api.handler, authorization)
  const beat = async (body: object = {}) => (await client.send("POST", "/heartbeat", body)).body
  return { ...client, beat, authorization, href: paired.workload.href, ven: paired.ven.href }
}
