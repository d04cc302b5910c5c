import { org } from "../../fixtures.js"
import { host, startShop, webToDb } from "../preview/support.js"

export const ssh = { from: "ipList:Admins", to: "all", services: "tcp/22" }

export const estateWith = ({ rules = [webToDb, ssh], workloads = {}, ...rest } = {}) => ({
  workloads: { web: host("web", "10.0.0.1"), db: host("db", "10.0.0.2"), ...workloads },
  ipLists: { Admins: ["10.9.0.0/24"] },
  ruleSets: { Shop: { rules } },
  flows: [{ from: "web", to: "db", service: "tcp/5432", ago: "2 days" }],
  ...rest
})

/** A shop whose two hosts have reported for two days, and are ready for full enforcement. */
export const startRollout = async (estate = estateWith()) => {
  const shop = await startShop(estate)
  await shop.connect("web", "db", "tcp/5432")
  const { engine, ids } = shop
  const named = (names) => ({ workloads: names.split(" ").map((name) => ids.workload(name)) })
  return {
    ...shop,
    named,
    enforce: (names, request = {}) => engine.enforcement.enforce(org, { ...named(names), mode: "full", ...request }),
    modeOf: async (name) => (await engine.workloads.get(org, ids.workload(name))).enforcementMode,
    events: async (type) => (await engine.events.list(org, { type })).items,
    asUser: (id, role, labels = []) =>
      engine.as({
        type: "user",
        id,
        name: role,
        homeOrg: org,
        grants: [{ orgId: org, role, scope: labels.map((label) => ({ label })) }]
      })
  }
}

/** Each host's outcome, and then the causes of its objections. */
export const outcomesOf = ({ hosts }) =>
  Object.fromEntries(
    hosts.map(({ workload, outcome, objections }) => [
      workload.name,
      [outcome, ...objections.map(({ cause }) => cause)].join(" ")
    ])
  )
