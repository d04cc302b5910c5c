import { everyRole, globals, noRole, owners, reads, row, writes } from "../table.js"

export default async ({ api, add, ids }) => {
  const local = (name) => ({ username: `${name}@example.com`, type: "local" })
  const external = await api.create("/users", { ...local("external"), type: "external" })
  await add("/users", local("target"))
  ids.api_keys = (await api.engine.apiKeys.create(1, Number(ids.users), { name: "key" })).id
  ids.roles = "admin"
  const principal = await add("~/auth_security_principals", { type: "group", name: "staff" })
  const grant = (role) => ({ role: { href: `/orgs/1/roles/${role}` }, scope: [] })
  await add("~/permissions", { ...grant("admin"), auth_security_principal: principal })
  const office = { name: "office", ips: ["192.0.2.0/24"] }
  await add("~/access_restrictions", office)
  const account = { name: "account", permissions: [grant("owner")] }
  const { key_id: key } = (await api.read((await add("~/service_accounts", account)).href)).api_keys[0]
  // The target is somebody else than the caller, and to another org's owner does not exist.
  const stranger = 404
  const password = "Another-one-3"

  return [
    row("POST /login_users/authenticate", 401, { query: "pce_fqdn=pce" }),
    row("POST /login_users/accept_invitation", 401, { body: { invitation_token: "unknown", password } }),
    row("POST /session", 401),
    row("GET /session", everyRole, { stranger: 200 }),
    row("DELETE /session", noRole),
    row("GET /users/login", everyRole, { stranger: 200 }),
    row("PUT /users/:id/logout", noRole),
    row("PUT /login_users/:user/password", noRole, { at: { user: "me" }, body: { password } }),
    row("PUT /users/:id/local_profile/password", noRole, { body: { current_password: "any", new_password: password } }),
    row("GET /users", owners, { stranger: 200 }),
    row("POST /users", owners, { body: local("new"), stranger: 201 }),
    row("GET /users/:id", owners, { stranger }),
    row("GET /users/:id/orgs", owners, { stranger }),
    row("PUT /users/:id", owners, { body: { locked: true }, stranger }),
    row("DELETE /users/:id", owners, { stranger }),
    row("POST /users/:id/local_profile", owners, { at: { id: external.id }, stranger }),
    row("DELETE /users/:id/local_profile", owners, { stranger }),
    row("PUT /users/:id/local_profile/reinvite", owners, { stranger }),
    row("GET /users/:user/api_keys", owners, { stranger }),
    row("GET /users/:user/api_keys/:id", owners, { stranger }),
    row("POST /users/:user/api_keys", noRole, { body: { name: "key" }, stranger }),
    row("PUT /users/:user/api_keys/:id", noRole, { body: { name: "key" }, stranger }),
    row("DELETE /users/:user/api_keys/:id", owners, { stranger }),
    row("GET ~/api_keys", globals),
    row("DELETE ~/api_keys/:id", owners),
    ...reads("~/service_accounts", globals),
    ...writes("~/service_accounts", owners, account),
    row("POST ~/service_accounts/:id/api_keys", owners),
    row("DELETE ~/service_accounts/:id/api_keys/:key", owners, { at: { key } }),
    ...reads("~/roles", everyRole),
    ...reads("~/auth_security_principals", globals),
    ...writes("~/auth_security_principals", owners, { type: "group", name: "new" }, { name: "changed" }),
    ...reads("~/permissions", globals),
    ...writes("~/permissions", owners, { ...grant("owner"), auth_security_principal: principal }, grant("owner")),
    ...reads("~/access_restrictions", globals),
    ...writes("~/access_restrictions", owners, office),
    row("GET /authentication_settings/password_policy", owners),
    row("PUT /authentication_settings/password_policy", owners, { body: { min_length: 9 } })
  ]
}
