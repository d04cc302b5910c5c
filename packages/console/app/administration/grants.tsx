// A grant is a role within a scope. The API gives it to a principal, which names a user or a group, by a permission.
import type { UseQueryResult } from "@tanstack/react-query"
import type { ReactNode } from "react"
import { api, idOf, type Reply } from "../api/client.js"
import { allOf, useRead } from "../api/queries.js"
import { Select } from "../ui/fields.js"
import { searchLabels } from "../ui/LabelPicker.js"
import { Pill } from "../ui/marks.js"
import { Picker } from "../ui/Picker.js"
import { oneOf } from "../ui/url.js"

export type Principal = Reply<"authSecurityPrincipals", "get">
export type Permission = Reply<"permissions", "get"> & { readonly holder: Principal }
export type Grant = Pick<Permission, "role" | "scope">
type Entry = Grant["scope"][number]

const roles = {
  read_only: { name: "Read only", does: "Reads everything but users, and changes nothing." },
  admin: { name: "Admin", does: "Changes policy and workloads, but not users, roles or assertions." },
  owner: { name: "Owner", does: "Does everything, and decides who else may." },
  global_object_provisioner: {
    name: "Global object provisioner",
    does: "Reads as Read only does, and provisions services, IP lists, label groups and boundaries."
  },
  ruleset_viewer: { name: "Ruleset viewer", does: "Reads rulesets, workloads and traffic.", isScoped: true },
  ruleset_manager: { name: "Ruleset manager", does: "Writes rulesets, and does not provision them.", isScoped: true },
  limited_ruleset_manager: {
    name: "Limited ruleset manager",
    does: "Writes only rules that stay within the scope, and does not provision them.",
    isScoped: true
  },
  ruleset_provisioner: {
    name: "Ruleset provisioner",
    does: "Provisions rulesets, and does not write them.",
    isScoped: true
  },
  workload_manager: { name: "Workload manager", does: "Pairs, labels and changes workloads.", isScoped: true }
}

const roleNames = Object.fromEntries(Object.entries(roles).map(([id, { name }]) => [id, name]))

export const roleName = ({ role }: Grant): string => roleNames[idOf(role)] ?? idOf(role)

const describe = ({ label, label_group: group }: Entry): { id: string; kind: string | undefined; text: string } =>
  label
    ? { id: label.href, kind: label.key, text: label.value ?? "" }
    : { id: group?.href ?? "", kind: `${group?.key ?? ""} group`, text: group?.name || "Deleted" }

export const Scope = ({ scope }: Pick<Grant, "scope">): ReactNode => (
  <span className="pills">
    {scope.length === 0 && <span className="muted">The whole org</span>}
    {scope.map(describe).map(({ id, ...pill }) => (
      <Pill key={id} {...pill} />
    ))}
  </span>
)

export const Grants = ({ grants }: { readonly grants: ReadonlyArray<Grant> }): ReactNode => (
  <div className="grants">
    {grants.length === 0 && <span className="muted">No role</span>}
    {grants.map((grant, index) => (
      <div key={index}>
        {roleName(grant)} {grant.scope.length > 0 && <Scope scope={grant.scope} />}
      </div>
    ))}
  </div>
)

export const usePermissions = (): UseQueryResult<Array<Permission>> =>
  useRead(["permissions"], async ({ signal }) => {
    const permissions = await allOf(api.permissions.list.pages({ signal }))
    const principals = await allOf(api.authSecurityPrincipals.list.pages({ signal }))
    const byHref = new Map(principals.map((principal) => [principal.href, principal]))
    return permissions.flatMap((permission) => {
      const holder = byHref.get(permission.auth_security_principal.href)
      return holder ? { ...permission, holder } : []
    })
  })

/** The group without a name is everybody in the org. */
export type Holder = Pick<Principal, "type" | "name">

/** Case does not count, but a sign such as Kelvin's, which only lower-cases to a letter, names somebody else. */
export const holderKey = ({ type, name }: Holder): string =>
  `${type}:${name ?? ""}`.replace(/./gu, (sign) =>
    sign.toLowerCase().toUpperCase() === sign ? sign.toLowerCase() : sign
  )

/** A grant as it stands in a form. */
export interface GrantDraft {
  readonly role: string
  readonly scope: ReadonlyArray<Entry>
}

export const firstGrant: GrantDraft = { role: "read_only", scope: [] }

export const grantOf = (org: { readonly href: string }, { role, scope }: GrantDraft): Grant => ({
  role: { href: `${org.href}/roles/${role}` },
  scope: "isScoped" in roles[oneOf(roles, role) ?? "read_only"] ? scope : []
})

export const give = async (holder: Holder, grant: Grant): Promise<void> => {
  const { type, name } = holder
  const known = await allOf(api.authSecurityPrincipals.list.pages({ query: { type, name: name ?? undefined } }))
  const { href } =
    known.find((principal) => holderKey(principal) === holderKey(holder)) ??
    (await api.authSecurityPrincipals.create({ body: { type, name: name ?? "" } }))
  await api.permissions.create({ body: { ...grant, auth_security_principal: { href } } })
}

const searchScope = async (text: string, signal: AbortSignal): Promise<Array<Entry>> => {
  const query = { name: text || undefined, max_results: 20 }
  const [labels, groups] = await Promise.all([
    searchLabels(text, signal),
    api.labelGroups.list({ params: { pversion: "active" }, query, signal })
  ])
  return [
    ...labels.map(({ href, key, value }) => ({ label: { href, key, value } })),
    ...groups.map(({ href, key, name }) => ({ label_group: { href, key, name } }))
  ]
}

export const GrantFields = ({
  value,
  onChange
}: {
  readonly value: GrantDraft
  readonly onChange: (value: GrantDraft) => void
}): ReactNode => {
  const about = roles[oneOf(roles, value.role) ?? "read_only"]
  return (
    <>
      <Select
        label="Role"
        hint={about.does}
        options={roleNames}
        value={value.role}
        onChange={(role) => onChange({ ...value, role })}
      />
      {"isScoped" in about && (
        <Picker<Entry>
          label="Scope"
          name="scope"
          placeholder="The whole org"
          hint="The role holds only where all of these do."
          value={value.scope}
          onChange={(scope) => onChange({ ...value, scope })}
          describe={describe}
          search={searchScope}
          searchKey={["scope of a role"]}
        />
      )}
    </>
  )
}
