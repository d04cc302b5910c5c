import { expect } from "vitest"
import { startApi } from "../../../test-support/api.js"

export const org = "/orgs/1"
export const draft = `${org}/sec_policy/draft`
export const active = `${org}/sec_policy/active`

export type Api = Awaited<ReturnType<typeof startApi>>
export type Answer = Awaited<ReturnType<Api["send"]>>
export type Ref = { href: string }

export const uuid = "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"
export const timestamp = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/)
export const byOwner = { href: "/users/1" }
export const stamps = { created_at: timestamp, updated_at: timestamp, created_by: byOwner, updated_by: byOwner }
export const draftStamps = { ...stamps, deleted_at: null, deleted_by: null, update_type: "create" }
export const noExternalData = { external_data_set: null, external_data_reference: null }

export const ref = ({ href }: Ref) => ({ href })
export const at = (version: string | number, { href }: Ref) =>
  href.replace(/\/sec_policy\/\w+/, `/sec_policy/${version}`)
export const times = <A>(length: number, make: (index: number) => A) =>
  Array.from({ length }, (_, index) => make(index))

export const search = (parameters: Record<string, unknown>) =>
  new URLSearchParams(
    Object.entries(parameters).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)])
  ).toString()

export const counts = ({ headers }: Answer) =>
  [headers.get("x-total-count"), headers.get("x-matched-count")].map(Number)

/** The status and the first token, as in `406 invalid_uri`. */
export const outcome = async (answer: Promise<Answer>) => {
  const { status, body } = await answer
  return status < 400 ? String(status) : `${status} ${body?.[0]?.token}`
}

/** The message of a refusal of input. Any other answer comes back whole, so that a failing test shows it. */
export const complaint = async (answer: Promise<Answer>) => {
  const { status, body, text } = await answer
  const isRefusal = status === 406 && body.length === 1 && body[0].token === "input_validation_error"
  return isRefusal ? body[0].message : { status, text }
}

export const everyone = [{ actors: "ams" }]
export const ssh = [{ port: 22, proto: 6 }]
export const traffic = { providers: everyone, consumers: everyone, ingress_services: ssh }
export const rule = {
  ...traffic,
  enabled: true,
  resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
}
export const ipTablesRule = {
  enabled: true,
  ip_version: "4",
  actors: everyone,
  statements: [
    { table_name: "nat", chain_name: "PREROUTING", parameters: "-p tcp --dport 80 -j REDIRECT --to-port 8080" }
  ]
}

/** An API with shorthands for the records that most tests need. */
export const start = async (options?: Parameters<typeof startApi>[0]) => {
  const api = await startApi(options)
  return {
    ...api,
    label: async (key: string, value: string) => ref(await api.create(`${org}/labels`, { key, value })),
    workload: async (name: string, fields: object = {}) =>
      ref(await api.create(`${org}/workloads`, { name, hostname: name, ...fields })),
    drafted: async (collection: string, name: string, fields: object = {}) =>
      ref(await api.create(`${draft}/${collection}`, { name, ...fields })),
    provision: (body: object = {}) => api.create(`${org}/sec_policy`, body),
    /** One field of each record that a filter finds. */
    found: async (path: string, filter: Record<string, unknown> = {}, field = "name") =>
      (await api.read(`${path}?${search(filter)}`)).map((record: Record<string, unknown>) => record[field])
  }
}

export type Started = Awaited<ReturnType<typeof start>>

/** Gives a workload an agent. */
export const manage = (api: Api, { href }: Ref, report: object = {}) =>
  api.engine.agents.attach(1 as never, href.split("/").at(-1) as never, report)
