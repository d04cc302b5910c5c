import { Effect, Layer, Runtime } from "effect"
import { onTestFinished } from "vitest"
import { createEngine, firstOrg, memoryStorage, onBehalfOf, systemCaller } from "../src/index.js"
import { withoutIsolation } from "../src/internal.js"
import { Store } from "../src/store/catalog/Store.js"

export const org = firstOrg
export const ams = { actors: "ams" }
export const tcp = (port, toPort = null) => ({ proto: 6, port, toPort })
export const idsOf = ({ items }) => items.map(({ id }) => id)
export const namesOf = ({ items }) => items.map(({ name }) => name)

/** The error with which a call is refused. */
export const refusal = (promise) =>
  promise.then(
    () => Promise.reject(new Error("The call was not refused")),
    (error) => error
  )

/** The ports of one memory store, on which several engines can run. */
export const sharedPorts = () => Effect.runSync(Effect.scoped(Layer.build(memoryStorage)))

/** Runs an effect on the services as they are inside the engine, whose results are shared rather than copied. */
export const inside = ({ runtime }, effect) =>
  Runtime.runPromise(runtime, effect.pipe(onBehalfOf(systemCaller), Effect.provide(withoutIsolation(runtime.context))))

/** The first org under its active policy, as the engine holds it. */
export const viewOf = async (engine) =>
  (
    await inside(
      engine,
      Effect.flatMap(Store, (store) => store.read(org, ["policy", "read"]))
    )
  ).view.provisioned

/** An engine that closes with the test, and shorthands for filling its first org. */
export const start = async (ports = sharedPorts(), provide = Layer.empty) => {
  const engine = await createEngine({ storage: Layer.succeedContext(ports), provide })
  onTestFinished(engine.close)
  const id = async (created) => (await created).id
  let count = 0
  const named = (fields) => ({ name: `object ${++count}`, ...fields })
  return {
    ...engine,
    ports,
    label: (key, value) => id(engine.labels.create(org, { key, value })),
    workload: (labels = [], address = null, fields = {}) =>
      id(engine.workloads.create(org, named({ labels, interfaces: [{ name: "eth0", address }], ...fields }))),
    service: (...servicePorts) => id(engine.services.create(org, named({ servicePorts }))),
    ipList: (...blocks) => id(engine.ipLists.create(org, named({ ipRanges: blocks.map((fromIp) => ({ fromIp })) }))),
    group: (key, labels = [], subGroups = []) => id(engine.labelGroups.create(org, named({ key, labels, subGroups }))),
    virtualService: (fields = {}) =>
      id(engine.virtualServices.create(org, named({ servicePorts: [tcp(80)], ...fields }))),
    ruleSet: (scope = [], fields = {}) =>
      id(engine.ruleSets.create(org, named({ scopes: [scope.map((label) => ({ label }))], ...fields }))),
    rule: (ruleSet, fields = {}) => id(engine.rules.create(org, ruleSet, rule(fields))),
    provision: (subset?) => engine.provisioning.provision(org, { subset }),
    /** The operations of a user with one role, whose scope is given by labels or by entries. */
    asRole: (role, scope = []) =>
      engine.as({
        type: "user",
        id: 7,
        name: role,
        homeOrg: org,
        grants: [
          { orgId: org, role, scope: scope.map((entry) => (typeof entry === "number" ? { label: entry } : entry)) }
        ]
      })
  }
}

export const rule = (fields = {}) => ({ providers: [ams], consumers: [ams], ingressServices: [tcp(80)], ...fields })
