import { type EntityJson, preparsePolicySet, statefulIsAuthorized } from "@cedar-policy/cedar-wasm/nodejs"
import type { Estate } from "@firebreak/testing"
import { Array as Arr } from "effect"

export type Labels = Readonly<Record<string, string>>

const conditionsOn = (end: "principal" | "resource", selector: unknown): Array<string> =>
  Object.entries(selector ?? {}).map(([key, value]) => `${end}.${key} == ${JSON.stringify(value)}`)

const preparse = (id: string, policies: ReadonlyArray<string>): void => {
  const answer = preparsePolicySet(id, { staticPolicies: policies.join("\n") })
  if (answer.type === "failure") throw new Error(`Cedar refuses the policy: ${answer.errors[0]?.message}`)
}

const entity = (id: string, attrs: Labels): EntityJson => ({ uid: { type: "Host", id }, attrs, parents: [] })

/**
 * Cedar at its best on a plain generated estate. Each scope's rules are parsed beforehand into a policy set of their
 * own, and a request carries only its two hosts and is put only to the set of the destination's scope.
 */
export const cedarFor = ({ ruleSets = {} }: Estate): ((from: Labels, to: Labels, port: number) => () => boolean) => {
  for (const [name, { scope, rules = [] }] of Object.entries(ruleSets)) {
    const policies = rules.map(({ from, to, services = [], extraScope }) => {
      const [first, last = first] = Arr.ensure(services).join().slice("tcp/".length).split("-")
      const conditions = [
        `context.port >= ${first} && context.port <= ${last}`,
        ...conditionsOn("resource", to),
        ...conditionsOn("principal", from),
        ...conditionsOn("principal", extraScope ? {} : scope)
      ]
      return `permit (principal, action, resource) when { ${conditions.join(" && ")} };`
    })
    preparse(name, policies)
  }
  preparse("none", [])

  return (from, to, port) => {
    const [principal, resource] = [entity("source", from), entity("destination", to)]
    const scope = `${to.app} ${to.env}`
    const call = {
      principal: principal.uid,
      resource: resource.uid,
      action: { type: "Action", id: "connect" },
      context: { port },
      entities: [principal, resource],
      preparsedPolicySetId: scope in ruleSets ? scope : "none"
    }
    return () => {
      const answer = statefulIsAuthorized(call)
      if (answer.type === "failure") throw new Error(`Cedar fails: ${answer.errors[0]?.message}`)
      return answer.response.decision === "allow"
    }
  }
}
