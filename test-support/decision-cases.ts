import { readFileSync } from "node:fs"
import { firstOrg as org } from "@firebreak/core"
import { String as Text } from "effect"

const fixture = JSON.parse(readFileSync(new URL("fixtures/decision-cases.json", import.meta.url), "utf8"))

/** Worked cases of what policy means. The fixture's `format` describes their fields. */
export const decisionCases = fixture.cases

/** The address that a case's `src` or `dst` stands for. */
export const addressOf = (end) =>
  end.startsWith("ip:") ? end.slice(3) : fixture.estate.workloads.find(({ href }) => href === end).interfaces[0].address

/**
 * Builds the cases' estate in the engine's first org. `activate` then makes one case's rulesets and boundaries the whole
 * active policy, and `ids` holds the id that each symbolic href has at that time.
 */
export const loadDecisionCases = async (engine) => {
  const ids = new Map()

  /** Turns the wire shape into core's: fields in camel case, and a reference as a bare id. */
  const inputOf = (value) => {
    if (Array.isArray(value)) return value.map(inputOf)
    if (typeof value !== "object" || value === null) return value
    const { href, ...fields } = value
    if (Object.keys(fields).length === 0) return ids.get(href)
    return Object.fromEntries(Object.entries(fields).map(([key, field]) => [Text.snakeToCamel(key), inputOf(field)]))
  }

  const create = async (service, objects) => {
    const records = []
    for (const object of objects) {
      const record = object.builtin
        ? (await service.list(org)).items.find(({ name }) => name === object.name)
        : await service.create(org, inputOf(object))
      ids.set(object.href, record.id)
      records.push(record)
    }
    return records
  }

  const { estate } = fixture
  await create(engine.labels, estate.labels)
  await create(engine.labelGroups, estate.label_groups)
  for (const { managed, suspended, ...workload } of estate.workloads) {
    const [{ id }] = await create(engine.workloads, [workload])
    if (managed) await engine.agents.attach(org, id, { online: workload.online })
    if (suspended) await engine.workloads.update(org, id, { agentStatus: "suspended" })
  }
  await create(engine.ipLists, estate.ip_lists)
  await create(engine.services, estate.services)
  await create(engine.virtualServices, estate.virtual_services)
  await engine.provisioning.provision(org)
  await create(engine.serviceBindings, estate.service_bindings)

  const activate = async ({ rule_sets, enforcement_boundaries }) => {
    for (const service of [engine.ruleSets, engine.boundaries]) {
      for (const { id } of (await service.list(org)).items) await service.delete(org, id)
    }
    await engine.provisioning.provision(org)
    for (const ruleSet of rule_sets) {
      const [{ rules, denyRules }] = await create(engine.ruleSets, [ruleSet])
      rules.forEach(({ id }, index) => ids.set(ruleSet.rules[index].href, id))
      denyRules.forEach(({ id }, index) => ids.set(ruleSet.deny_rules[index].href, id))
    }
    await create(engine.boundaries, enforcement_boundaries)
    await engine.provisioning.provision(org)
  }

  return { ids, activate }
}
