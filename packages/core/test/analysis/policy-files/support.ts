import { createDouble } from "@firebreak/testing"
import { onTestFinished } from "vitest"
import { org } from "../../fixtures.js"

/** A folder of one file, after the one that names its owner. */
export const folder = (content: string, owner = "main") => ({
  files: [
    { path: "owner.yaml", content: `owner: ${owner}` },
    { path: "a.yaml", content }
  ]
})

export const yamlOf = ({ files }) => ({ files: files.filter(({ path }) => path.endsWith(".yaml")) })

export const summary = ({ changes }) => changes.map(({ action, kind, name }) => `${action} ${kind} ${name}`)
export const notesOf = ({ notes }) =>
  notes.filter(({ name }) => !/^(S-|ICMP)/.test(name)).map(({ cause, name }) => `${cause} ${name}`)
export const problemsOf = ({ problems }) => problems.map(({ file, line, reason }) => `${file}:${line} ${reason}`)

const host = (role, address) => ({ labels: { app: "shop", role }, address, mode: "full" })

export const hosts = { web: host("web", "10.0.0.1"), db: host("db", "10.0.0.2") }

export const startWith = async (estate = {}) => {
  const double = await createDouble({ estate: { workloads: hosts, ...estate } })
  onTestFinished(() => double.close())
  const { engine } = double
  const filesAs = ({ policyFiles }) => ({
    plan: (content, options = {}, owner?) => policyFiles.plan(org, { ...folder(content, owner), ...options }),
    apply: (content, options = {}, owner?) => policyFiles.apply(org, { ...folder(content, owner), ...options })
  })
  return {
    ...double,
    ...filesAs(engine),
    /** A user with these roles, in the scope of one label if that is given. */
    as: (roles, label?) => {
      const scope = label ? [{ label: double.ids.label(label) }] : []
      const grants = roles.map((role) => ({ orgId: org, role, scope }))
      const operations = engine.as({ type: "user", id: 7, name: "ann", homeOrg: org, grants })
      return { ...operations, ...filesAs(operations) }
    },
    active: async (service) => (await engine[service].list(org, { version: "active" })).items,
    pending: async () => summary(await engine.changes.diff(org)),
    events: async (type) => (await engine.events.list(org, { type })).items
  }
}
