import { describe, expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { expectRefusal } from "./support/refusal.js"

describe("the commands that ask a running server", () => {
  it("explain, preview and trace the demo by its names, and gate a pipeline", async () => {
    const cwd = scratchFolder()
    const server = await Server.start(["--demo"], { cwd })
    const ask = (...args) => firebreak([...args, "--url", server.url], { cwd })

    const explained = await ask("explain", "shop-web-prod-1", "app=shop,env=prod,role=db", "tcp/5432")
    expect(explained.stdout.match(/^.*: allowed$/gm)).toEqual([
      "shop-web-prod-1 -> shop-db-prod-1 on tcp/5432: allowed",
      "shop-web-prod-1 -> shop-db-prod-2 on tcp/5432: allowed"
    ])
    const [{ explanation }] = JSON.parse(
      (await ask("explain", "198.51.100.7", "shop-db-prod-1", "s-ssh", "--json")).stdout
    )
    expect(explanation).toMatchObject({ policy_decision: "blocked", outbound: { verdict: null } })
    expectRefusal(await ask("explain", "shop-wbe-prod-1", "10.1.1.21", "22"), /Did you mean .*shop-web-prod-1/)
    expectRefusal(await ask("blast-radius", "env=prdo"), /no label "env=prdo". Did you mean env=prod\?/)

    const previewed = await ask("preview")
    expect(previewed.stdout).toMatch(
      /role=worker +app=payments,\S+role=api +tcp\/8443 .* no longer rule \d+ of "Payments"/
    )
    expect(previewed).toMatchObject({ code: 1, stderr: expect.stringMatching(/This change would block \d+ flows/) })
    expect((await ask("preview", "--only", "Payments", "--json")).stdout).toContain('"outcome": "break"')
    expect(await ask("preview", "--no-draft")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Nothing would break")
    })
    for (const hosts of ["shop-db-prod-1", "app=shop,role=db"]) {
      const supposed = await ask("preview", "--no-draft", "--hosts", hosts, "--labels", "env=dev")
      expect(supposed).toMatchObject({ code: 1, stderr: expect.stringContaining("This change would block") })
    }

    const spread = await ask("blast-radius", "infra-jump-prod-1", "--ports", "22,udp/137-138", "--limit", "2")
    expect(spread.stdout).toMatch(
      /^infra-jump-prod-1 reaches \d+ workloads, of which the nearest 2 are:\n +HOPS.*\n +1 +\S+ +tcp\/22 /
    )

    const labels = await server.get("/orgs/1/labels")
    const having = (...values) => labels.filter(({ value }) => values.includes(value)).map((label) => ({ label }))
    const { href } = await server.ok("POST", "/orgs/1/analysis/assertions", {
      name: "Refunds work",
      reaches: "always",
      sources: having("shop", "worker", "prod"),
      destinations: having("payments", "api"),
      services: [{ proto: 6, port: 8443 }]
    })
    expect(await server.get(`${href}/check`)).toEqual({ status: "holds", counter_example: null })
    expect((await server.get(`${href}/check?pversion=draft`)).counter_example).toMatchObject({
      source: { workload: { name: "shop-worker-prod-1", href: expect.stringMatching(/^\/orgs\/1\/workloads\//) } },
      port: 8443,
      decision: "blocked"
    })
    expect((await ask("preview")).stdout).toMatch(
      /Refunds work +shop-worker-prod-1 .* cannot reach payments-api-prod-1/
    )
    expect(await server.call("POST", "/orgs/1/sec_policy", {})).toMatchObject({
      status: 406,
      body: [{ token: "assertion_broken" }]
    })
    expect((await server.call("POST", "/orgs/1/sec_policy", { override_assertions: true })).status).toBe(201)

    await server.stop()
    expectRefusal(await ask("preview"), /Cannot reach https:.*: connection refused/)
  })
})
