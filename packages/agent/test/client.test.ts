import { Effect, Either, Fiber, Option, TestClock, TestContext } from "effect"
import { once } from "node:events"
import { createServer } from "node:https"
import { generate } from "selfsigned"
import { describe, expect, it, onTestFinished } from "vitest"
import { Server } from "../../../test-support/command.js"
import { awaitPolicy, fetchPolicy, pair } from "../src/client.js"

/** A link to a server that gives one answer to every request, at once. */
const answering = async (status) => {
  const { cert, private: key } = await generate([{ name: "commonName", value: "Firebreak" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames: [{ type: 2, value: "pce.test" }] }]
  })
  const server = createServer({ cert, key }, (_, response) => response.writeHead(status, { etag: '"next"' }).end())
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return {
    server: { url: `https://pce.test:${server.address().port}`, ca: cert, addresses: ["127.0.0.1"] },
    policy: null
  }
}

const onTestClock = (effect) => Effect.runPromise(Effect.provide(effect, TestContext.TestContext))

describe("the wait for policy", () => {
  it("lasts five seconds when the server ends it at once with nothing new", async () => {
    const link = await answering(304)
    await onTestClock(
      Effect.gen(function* () {
        const waiting = yield* Effect.fork(awaitPolicy(link, "known"))
        while (![...(yield* TestClock.sleeps())].includes(5000)) {
          expect(yield* Fiber.poll(waiting)).toEqual(Option.none())
          yield* Effect.promise(() => new Promise((resolve) => setTimeout(resolve, 10)))
        }
        yield* TestClock.adjust("5 seconds")
        expect(yield* Fiber.join(waiting)).toBeNull()
      })
    )
  })

  it("ends without delay when there is another policy, even one that cannot be read", async () => {
    const offer = await onTestClock(awaitPolicy(await answering(200), "known"))
    expect(offer).toMatchObject({ digest: "next", policy: { _tag: "Left" } })
  })

  it("takes the changes to a long set that it holds, and the whole policy when they do not fit", async () => {
    const server = await Server.start(["--database", "memory"])
    const draft = "/orgs/1/sec_policy/draft"
    const provision = () => server.ok("POST", "/orgs/1/sec_policy", { update_description: "test" })
    const scattered = Array.from({ length: 3000 }, (_, n) => ({ from_ip: `172.16.${n >> 7}.${2 * (n & 127)}` }))
    const { href } = await server.ok("POST", `${draft}/ip_lists`, { name: "scattered", ip_ranges: scattered })
    const rule = {
      enabled: true,
      consumers: [{ ip_list: { href } }],
      providers: [{ actors: "ams" }],
      ingress_services: [{ proto: 6, port: 80 }],
      resolve_labels_as: { providers: ["workloads"], consumers: ["workloads"] }
    }
    await server.ok("POST", `${draft}/rule_sets`, { name: "web", scopes: [[]], rules: [rule] })
    await provision()
    const profile = await server.ok("POST", "/orgs/1/pairing_profiles", { enabled: true, enforcement_mode: "full" })
    const { activation_code: activationCode } = await server.ok("POST", `${profile.href}/pairing_key`, {})
    const stranger = { server: { url: server.url, ca: server.ca, addresses: ["127.0.0.1"] } }
    const facts = { hostname: "web", osId: "debian", interfaces: [{ name: "eth0", address: "10.0.0.1" }] }
    const { authUsername, secret } = await Effect.runPromise(pair(stranger, { activationCode, ...facts }))
    const link = { ...stranger, credentials: `${authUsername}:${secret}` }
    const policyFrom = async (call) => Either.getOrThrow((await Effect.runPromise(call)).policy)
    const longest = ({ addressSets }) => addressSets.toSorted((a, b) => b.addresses.length - a.addresses.length)[0]
    const held = await policyFrom(fetchPolicy(link))

    await server.ok("PUT", href, { ip_ranges: [...scattered.slice(1), { from_ip: "172.16.3.1" }] })
    await provision()
    const whole = await policyFrom(fetchPolicy(link))
    const whileHolding = (addresses) =>
      policyFrom(
        awaitPolicy({ ...link, policy: { ...held, addressSets: [{ ...longest(held), addresses }] } }, held.digest)
      )

    // An address that the server never sent survives only if the set is made from the held one.
    const changed = await whileHolding([...longest(held).addresses, "192.0.2.9"])
    expect({ ...changed, addressSets: [] }).toEqual({ ...whole, addressSets: [] })
    expect(longest(changed).id).toBe(longest(whole).id)
    expect(longest(changed).addresses.toSorted()).toEqual([...longest(whole).addresses, "192.0.2.9"].toSorted())
    expect(await whileHolding(longest(held).addresses.slice(1))).toEqual(whole)
  })
})
