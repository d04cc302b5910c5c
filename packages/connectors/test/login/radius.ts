import { createHash } from "node:crypto"
import { createSocket } from "node:dgram"
import { once } from "node:events"
import { describe, expect, it, onTestFinished } from "vitest"
import { owner } from "../../../../test-support/api.js"
import { freePort } from "../../../../test-support/port.js"
import { describeWith } from "../../../../test-support/requirement.js"
import { failure, refusal, settings, startFirebreak } from "./support/firebreak.js"
import { freeradiusInstalled, longPassword, sharedSecret, useFreeradius } from "./support/freeradius.js"

const configs = `${settings}/radius_configs`
const minimal = { address: "127.0.0.1", secret: sharedSecret }

describe("RADIUS configuration", () => {
  it("needs a secret at first and when it moves, and never shows it", async () => {
    const api = await startFirebreak("RADIUS")
    expect(await api.send("POST", configs, { address: "127.0.0.1" })).toMatchObject(refusal(/^secret is required/))
    expect(await api.send("POST", configs, { ...minimal, authentication_method: "CHAP" })).toMatchObject(refusal(/PAP/))
    const server = await api.create(configs, minimal)
    expect(server).toMatchObject({ port: 1812, authentication_method: "PAP", request_timeout_seconds: 5 })
    await api.update(server.href, { ...server, name: "Renamed" })
    for (const moved of [{ address: "127.0.0.2" }, { port: 1645 }]) {
      expect(await api.send("PUT", server.href, moved)).toMatchObject(refusal(/^secret must be given again/))
      await api.update(server.href, { ...moved, secret: sharedSecret })
    }
    const listed = await api.send("GET", configs)
    expect(listed.body).toMatchObject([{ name: "Renamed", is_secret_set: true }])
    expect(listed.text).not.toContain(sharedSecret)
  })
})

describeWith(freeradiusInstalled, "RADIUS with FreeRADIUS", () => {
  const freeradius = useFreeradius()
  const ada = { username: "ada", password: "ada-password" }

  const start = async () => {
    const api = await startFirebreak("RADIUS")
    const add = (fields = {}) =>
      api.create(configs, { ...minimal, port: freeradius.port, request_timeout_seconds: 30, ...fields })
    return { ...api, add }
  }

  /** Stands between Firebreak and FreeRADIUS, and delivers what `deliver` makes of each reply. */
  const relay = async (deliver: (reply: Buffer, requests: Array<Buffer>) => Array<Buffer>) => {
    const socket = createSocket("udp4").bind(0, "127.0.0.1")
    onTestFinished(() => void socket.close())
    await once(socket, "listening")
    const requests = []
    let client
    socket.on("message", (datagram, { port }) => {
      if (port === freeradius.port) {
        return deliver(datagram, requests).forEach((reply) => socket.send(reply, client, "127.0.0.1"))
      }
      client = port
      requests.push(datagram)
      socket.send(datagram, freeradius.port, "127.0.0.1")
    })
    return { port: socket.address().port, requests }
  }

  const asAccept = (reply: Buffer) => Buffer.concat([Buffer.of(2), reply.subarray(1)])

  /** Makes the reply's own authenticator right again, as a collision in MD5 would. */
  const rehashed = (reply: Buffer, request: Buffer) => {
    const parts = [reply.subarray(0, 4), request.subarray(4, 20), reply.subarray(20), Buffer.from(sharedSecret)]
    return Buffer.concat([parts[0], createHash("md5").update(Buffer.concat(parts)).digest(), parts[2]])
  }

  describe("the connection test", () => {
    it("reports the groups in Filter-Id and Class, and takes a password of 128 bytes", async () => {
      const api = await start()
      const server = await api.add()
      expect(await api.verify(server)).toEqual({ verified: true })
      expect((await api.verify(server, ada)).user.groups.toSorted()).toEqual(["admins", "auditors"])
      expect(Buffer.byteLength(longPassword)).toBe(128)
      expect(await api.verify(server, { username: "bob", password: longPassword })).toMatchObject({ verified: true })
      for (const password of [`${longPassword}x`, "wrong", ""]) {
        expect(await api.verify(server, { username: "bob", password })).toEqual(failure("login_refused"))
      }
    })

    it("says what is wrong", async () => {
      const api = await start()
      const unsealed = await api.add({ port: freeradius.unsealedPort, request_timeout_seconds: 3 })
      const wrongSecret = await api.add({ secret: "another secret", request_timeout_seconds: 1 })
      const down = await api.add({ port: await freePort("udp") })
      expect(await Promise.all([unsealed, wrongSecret, down].map((server) => api.verify(server, ada)))).toEqual([
        failure("reply_dropped", /no Message-Authenticator/),
        failure("timeout", /shared secret/),
        failure("connection_failed", /ECONNREFUSED/)
      ])
    })

    it("drops every reply that is not authentic, and waits for the one that is", async () => {
      const api = await start()
      const { port } = await relay((reject, [request]) => [
        Buffer.alloc(0),
        asAccept(reject).subarray(0, -1),
        asAccept(reject),
        rehashed(asAccept(reject), request),
        rehashed(Buffer.concat([Buffer.of(2, reject[1], 0, 20), Buffer.alloc(16)]), request),
        rehashed(Buffer.concat([Buffer.of(2, reject[1], 0, 22), Buffer.alloc(18)]), request),
        Buffer.concat([reject, Buffer.from("padding")])
      ])
      expect(await api.verify(await api.add({ port }), { ...ada, password: "wrong" })).toEqual(failure("login_refused"))
    })

    it("drops an accept whose authenticator alone is wrong", async () => {
      const api = await start()
      const { port } = await relay((accept) => [Buffer.from(accept).fill(0, 4, 20)])
      const server = await api.add({ port, request_timeout_seconds: 3 })
      expect(await api.verify(server, ada)).toEqual(failure("reply_dropped", /wrong authenticator/))
    })

    it("sends the same request again when a reply is lost", async () => {
      const api = await start()
      const { port, requests } = await relay((reply, sent) => (sent.length > 1 ? [reply] : []))
      expect(await api.verify(await api.add({ port, request_timeout_seconds: 6 }), ada)).toMatchObject({
        verified: true
      })
      expect(requests[1]).toEqual(requests[0])
    })
  })

  describe("login", () => {
    it("fails over past a server that is down, and gives the roles of the user's groups", async () => {
      const api = await start()
      await api.grant("admins", "admin")
      await api.add({ port: await freePort("udp") })
      expect((await api.authenticate("ada", "ada-password")).status).toBe(503)
      expect((await api.logIn(owner.username, owner.password)).type).toBe("local")

      await api.add()
      const session = await api.logIn("ada", "ada-password")
      expect(session).toMatchObject({ username: "ada", type: "external", roles: ["admin"] })
      await session.create("/orgs/1/labels", { key: "env", value: "Test" })
      expect((await api.authenticate("ada", "wrong")).status).toBe(401)
      expect((await api.authenticate("nobody", "wrong")).status).toBe(401)
    })
  })
})
