import { onTestFinished, vi } from "vitest"
import { basic, clientOf } from "../../../../test-support/api.js"

export const password = "Battery-Staple-2"

/** Stops the wall clock for this test, and gives a function that moves it. Timers keep running in real time. */
export const holdClock = () => {
  vi.useFakeTimers({ toFake: ["Date"] })
  onTestFinished(() => void vi.useRealTimers())
  return (seconds) => vi.setSystemTime(Date.now() + 1000 * seconds)
}

export const authenticate = ({ handler }, username, secret, headers = {}) =>
  clientOf(handler, basic(username, secret)).send("POST", "/login_users/authenticate?pce_fqdn=pce", {}, headers)

export const redeem = ({ handler }, token) => clientOf(handler, `Token token=${token}`).send("GET", "/users/login")

/** A client with a key's or a session's credentials, which `on` takes to another server. */
export const holding = ({ handler }, { auth_username, secret, session_token = secret }) => {
  const authorization = basic(auth_username, session_token)
  const on = (server) => clientOf(server.handler, authorization)
  const status = async (path = "/noop") => (await on({ handler }).send("GET", path)).status
  return { ...on({ handler }), on, status }
}

export const logIn = async (api, username, secret = password) => {
  const { body: record } = await redeem(api, (await authenticate(api, username, secret)).body.auth_token)
  return { ...holding(api, record), record }
}

export const accept = ({ handler }, invitation_token, secret = password) =>
  clientOf(handler).send("POST", "/login_users/accept_invitation", { invitation_token, password: secret })

export const grant = async (api, name, role, scope = [], { type = "user", org = "/orgs/1" } = {}) => {
  const named = await api.read(`${org}/auth_security_principals?type=${type}&name=${encodeURIComponent(name)}`)
  const principal =
    named.find((found) => found.name === name) ?? (await api.create(`${org}/auth_security_principals`, { type, name }))
  return api.create(`${org}/permissions`, {
    role: { href: `${org}/roles/${role}` },
    scope,
    auth_security_principal: principal
  })
}

/** A local user who has accepted their invitation, with one role unless that is null. */
export const addUser = async (api, username, role = "read_only", scope = []) => {
  const user = await api.create("/users", { username, type: "local" })
  await accept(api, user.invitation_token)
  return { ...user, permission: role && (await grant(api, username, role, scope)) }
}

/** A second org, and a client with its owner's key. */
export const otherOrg = async (api) => {
  const { owner } = await api.engine.orgs.create({ name: "Other", owner: { username: "other@example.com", password } })
  return { handler: api.handler, ...clientOf(api.handler, basic(owner.apiKey.authUsername, owner.apiKey.secret)) }
}

export const problem = ({ status, body }) => [status, body?.[0]?.token, body?.[0]?.message]
