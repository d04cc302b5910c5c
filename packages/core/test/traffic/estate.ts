import { Effect } from "effect"
import { addressHistoryKind } from "../../src/records/address-history.js"
import { Store } from "../../src/store/catalog/Store.js"
import { host, startShop } from "../analysis/preview/support.js"
import { inside, org } from "../fixtures.js"

export const [x, y, z, database] = ["10.0.1.1", "10.0.1.2", "10.0.1.3", "10.0.0.2"]
export const lastWeek = "2024-12-25T00:00:00Z"

export const startEstate = async () => {
  const shop = await startShop({
    workloads: {
      db: host("db", database),
      web: host("web", "10.0.0.1"),
      mail: host("mail", "10.0.0.3")
    },
    ruleSets: { Shop: { rules: [{ name: "sql", from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }] } }
  })
  const { engine, ids } = shop
  const label = (role) => ids.label(`role=${role}`)
  const at = (address) => ({ interfaces: address === null ? [] : [{ name: "eth0", address }] })
  const scoped = (role, ...roles) =>
    engine.as({
      type: "user",
      id: 7,
      name: role,
      homeOrg: org,
      grants: roles.map((name) => ({ orgId: org, role: name, scope: [{ label: label(role) }] }))
    })
  const rows = (query = {}, caller = engine) => caller.flows.search(org, { startDate: "2001-01-01", ...query })
  const sources = async (query?, caller?) =>
    (await rows(query, caller))
      .map(({ source, port, connections }) => `${source.workload?.name ?? source.ip} ${port} ×${connections}`)
      .sort()
  return {
    ...shop,
    label,
    rows,
    sources,
    from: (actor) => sources({ sources: { include: [[actor]] } }),
    scoped: (role) => scoped(role, "ruleset_viewer", "workload_manager"),
    add: async (name, role, address, caller = engine) =>
      (await caller.workloads.create(org, { name, labels: [label(role)], ...at(address) })).id,
    move: (id, address) => engine.workloads.update(org, id, at(address)),
    remove: (id) => engine.workloads.delete(org, id),
    talk: (ip, port = 5432, lastDetected?) =>
      engine.flows.upload(org, [
        { src: { ip }, dst: { ip: database }, service: { proto: 6, port }, timestampRange: { lastDetected } }
      ]),
    histories: async () =>
      (
        await inside(
          engine,
          Effect.flatMap(Store, (store) => store.read(org, ["traffic", "read"]))
        )
      ).view
        .table(addressHistoryKind)
        .allLive()
  }
}
