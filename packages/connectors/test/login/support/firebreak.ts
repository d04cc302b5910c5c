import { ldapClient, radiusClient, samlProtocol } from "@firebreak/connectors"
import { PublicOrigin, SecretKey } from "@firebreak/core"
import { Layer, Logger, Redacted } from "effect"
import { expect } from "vitest"
import { basic, clientOf, startApi } from "../../../../../test-support/api.js"
import { authenticate, grant } from "../../../../http/test/access/support.js"

export const settings = "/authentication_settings"

/** An engine with every adapter and this method turned on, called as its owner. `log` collects its warnings. */
export const startFirebreak = async (method: string, { origin = "https://firebreak.test", ...options } = {}) => {
  const log: Array<string> = []
  const provide = Layer.mergeAll(
    ldapClient,
    radiusClient,
    samlProtocol,
    Layer.succeed(SecretKey, Redacted.make("k".repeat(64))),
    Layer.succeed(PublicOrigin, origin),
    Logger.replace(
      Logger.defaultLogger,
      Logger.make(({ message }) => log.push(String(message)))
    )
  )
  const api = await startApi({ provide, ...options })
  await api.update(settings, { authentication_type: method })

  /** The second step of a login: the login record, its roles, and a client with the session. */
  const redeem = async (token: string) => {
    const record = await clientOf(api.handler, `Token token=${token}`).read("/users/login")
    const roles = record.orgs.flatMap((org) => org.role_scopes.map(({ role }) => role.href.split("/").at(-1)))
    const authorization = basic(record.auth_username, record.session_token)
    return { ...record, roles: roles.toSorted(), authorization, ...clientOf(api.handler, authorization) }
  }

  return {
    ...api,
    origin,
    log,
    authenticate: (username: string, password: string) => authenticate(api, username, password),
    redeem,
    logIn: async (username: string, password: string) => {
      const answer = await authenticate(api, username, password)
      expect(answer.status, `${answer.text} ${log}`).toBe(201)
      return redeem(answer.body.auth_token)
    },
    grant: (group: string, role: string) => grant(api, group, role, [], { type: "group" }),
    verify: async ({ href }, trial?: object) => {
      const answer = await api.send("POST", `${href}/verify_connection`, trial)
      expect(answer.status, answer.text).toBe(200)
      return answer.body
    }
  }
}

export const failure = (token: string, message = /./) => ({
  verified: false,
  errors: [{ token, message: expect.stringMatching(message) }]
})

export const refusal = (message: RegExp) => ({
  status: 406,
  body: [{ token: expect.any(String), message: expect.stringMatching(message) }]
})
