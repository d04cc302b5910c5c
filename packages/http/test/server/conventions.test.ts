import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { basic, clientOf, ownerKey } from "../../../../test-support/api.js"
import { counts, org, outcome, start, times, uuid } from "../support.js"

const labels = `${org}/labels`

describe("every route", () => {
  it("answers JSON without a charset and a request id of its own, also for an error", async () => {
    const { send } = await start()
    const answers = [await send("GET", labels), await send("POST", labels, {}), await send("GET", "/nothing")]
    expect(answers.map(({ headers }) => headers.get("content-type"))).toEqual(Array(3).fill("application/json"))
    expect(new Set(answers.map(({ headers }) => headers.get("x-request-id")).filter(Boolean)).size).toBe(3)
  })

  it("takes doubled and trailing slashes, and hrefs that start with the API's prefix", async () => {
    const api = await start()
    const label = await api.label("app", "a")
    expect(await api.read(`/${org}//labels/`)).toEqual(await api.read(labels))
    const workload = await api.workload("a", { labels: [{ href: `/api/v2${label.href}`, value: "ignored" }] })
    expect((await api.read(workload.href)).labels).toEqual([{ ...label, key: "app", value: "a" }])
  })

  it("answers a read of an org below /api/v1 too, and no write", async () => {
    const api = await start()
    const label = await api.label("app", "a")
    const [workload] = [await api.workload("a", { labels: [label] }), await api.workload("b")]
    const old = clientOf(api.handler, basic(ownerKey.authUsername, ownerKey.secret), "/api/v1")
    expect(await old.read(`${org}/workloads?labels=[["${label.href}"]]`)).toMatchObject([workload])
    expect(await outcome(old.send("DELETE", workload.href))).toBe("404 not_found_error")
    expect((await clientOf(api.handler, undefined, "/api/v1").send("GET", labels)).status).toBe(401)
  })

  it("takes escaped segments, and answers HEAD with the length of the body in bytes", async () => {
    const api = await start()
    for (const value of ["plain", "größe"]) {
      const { href } = await api.label("app", value)
      const record = await api.read(href.replace("labels", "%6cabels"))
      const authorization = basic(ownerKey.authUsername, ownerKey.secret)
      const { status, headers, body } = await api.handler(
        new Request(`http://localhost/api/v2${href}`, { method: "HEAD", headers: { authorization } })
      )
      expect([status, headers.get("content-length")]).toEqual([200, String(Buffer.byteLength(JSON.stringify(record)))])
      expect(body).toBeNull()
    }
    for (const path of ["/docs", "/api/v2/openapi.json"]) {
      expect((await api.handler(new Request(`http://localhost${path}`, { method: "HEAD" }))).status).toBe(200)
    }
    expect(await outcome(api.send("GET", `${labels}/%zz`))).toBe("404 not_found_error")
  })

  it("refuses wrong credentials, and an org that is not the caller's", async () => {
    const { handler, send, engine } = await start()
    for (const authorization of [
      undefined,
      "Bearer x",
      "Basic !",
      basic(ownerKey.authUsername, "wrong"),
      basic("a\0", "")
    ]) {
      expect(await outcome(clientOf(handler, authorization).send("GET", "/noop"))).toBe("401 authentication_failed")
    }
    await engine.orgs.create({ name: "Other" })
    for (const other of ["0", "2", "3", "one"]) {
      expect(await outcome(send("GET", `/orgs/${other}/labels`))).toBe("403 forbidden_error")
    }
  })
})

describe("a collection", () => {
  it("shows each change in a long list whose bytes it has kept", async () => {
    const { send, read } = await start()
    const names = times(120, (index) => `w${index}`)
    await send(
      "PUT",
      `${org}/workloads/bulk_create`,
      names.map((name) => ({ name, hostname: name }))
    )
    const listed = async (query = "") => (await read(`${org}/workloads${query}`)).map(({ name }) => name)
    const before = await read(`${org}/workloads`)
    expect(await listed("?max_results=70")).toEqual(names.slice(0, 70))
    await send("PUT", before[60].href, { name: "renamed" })
    expect(await listed()).toEqual(names.with(60, "renamed"))
    await send("DELETE", before[1].href)
    expect(await listed()).toEqual(names.with(60, "renamed").toSpliced(1, 1))
  })

  it("counts all its records and the matches, whatever the limit", async () => {
    const api = await start()
    for (const value of ["a1", "a2", "b"]) await api.label("app", value)
    const page = async (query: string) => {
      const answer = await api.send("GET", `${labels}?${query}`)
      return [answer.body.length, ...counts(answer)]
    }
    expect(await page("value=a&max_results=1")).toEqual([1, 3, 2])
    expect(await page("max_results=0")).toEqual([0, 3, 3])
    expect(await page(`max_results=${"9".repeat(30)}`)).toEqual([3, 3, 3])
    expect(await page("representation=other")).toEqual([3, 3, 3])
  })

  it("takes each spelling of a boolean", async () => {
    const api = await start()
    await api.workload("a")
    const online = (words: string) =>
      Promise.all(words.split(" ").map((word) => api.found(`${org}/workloads`, { online: word })))
    expect((await online("true True YES 1")).flat()).toHaveLength(4)
    expect((await online("false False no 0")).flat()).toEqual([])
  })
})

describe("the server", () => {
  it("tells anybody that it is available and leads, and only a caller its version", async () => {
    const { handler, read } = await start()
    const anybody = clientOf(handler)
    expect(await outcome(anybody.send("GET", "/node_available"))).toBe("200")
    expect(await outcome(anybody.send("GET", "/supercluster/leader"))).toBe("200")
    expect(await outcome(anybody.send("GET", "/product_version"))).toBe("401 authentication_failed")
    const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"))
    expect(await read("/noop")).toEqual({})
    expect(await read("/product_version")).toEqual({
      version: "23.5.0",
      build: 1,
      long_display: "23.5.0-1",
      short_display: "23.5.0",
      release_info: `Firebreak ${version}`,
      engineering_info: ""
    })
    expect(await read(`${org}/networks`)).toEqual([
      { href: expect.stringMatching(`^${org}/networks/${uuid}$`), name: "Corporate" }
    ])
  })

  it("serves a docs page that loads nothing from elsewhere", async () => {
    const { handler } = await start()
    const response = await handler(new Request("http://localhost/docs"))
    expect([response.status, response.headers.get("content-type")]).toEqual([200, expect.stringContaining("text/html")])
    const page = await response.text()
    expect(page).toContain("/api/v2/orgs/{org}/analysis/explain")
    const markup = page.replace(/(<(script|style)\b[^>]*>).*?<\/\2>/gs, "$1")
    expect(markup).not.toMatch(/\b(?:src|href)=/)
  })
})

describe("the OpenAPI document", () => {
  it("carries the marks of each operation, and is open to anybody", async () => {
    const { handler } = await start()
    const { paths } = await clientOf(handler).read("/openapi.json")
    const operations = Object.entries<object>(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, operation }))
    )
    const short = (path: string) =>
      path
        .replace("/api/v2", "")
        .replace("/orgs/{org}", "~")
        .replace("~/sec_policy/{pversion}", "P")
        .replace(/\{\w+}/g, "1")
    const marks = Object.fromEntries(
      operations.map(({ method, path, operation }) => [
        `${method} ${short(path)}`,
        [
          operation["x-exposure"],
          operation["x-auditable"] && "auditable",
          operation.deprecated && "deprecated",
          operation.security.length === 0 && "open"
        ]
          .filter(Boolean)
          .join(" ")
      ])
    )
    expect(marks).toMatchObject({
      "GET P/services": "stable",
      "POST P/services": "stable auditable",
      "DELETE P/services/1": "stable auditable",
      "GET P/rule_sets": "stable",
      "POST P/label_groups": "experimental auditable",
      "GET P/label_groups/1/member_of": "experimental",
      "POST P/dependencies": "experimental",
      "POST ~/sec_policy": "stable auditable",
      "POST P/restore": "stable",
      "GET P/allow": "experimental",
      "PUT ~/workloads/bulk_delete": "experimental auditable",
      "PUT ~/security_principals/bulk_create": "stable auditable",
      "GET /node_available": "stable open",
      "GET /supercluster/leader": "experimental open",
      "GET ~/agents/1": "experimental deprecated",
      "GET /noop": "stable"
    })
    expect(Object.values(marks).filter((mark) => !/^(?:stable|experimental)\b/.test(mark))).toEqual([])
    expect(operations.filter(({ operation }) => !operation.summary || "400" in operation.responses)).toEqual([])
    expect(new Set(operations.map(({ operation }) => operation.operationId)).size).toBe(operations.length)
  })

  it("requires the fields that the server does, and offers `usage` only where it is answered", async () => {
    const { paths } = await (await start()).read("/openapi.json")
    const at = (path: string) => paths[`/api/v2/orgs/{org}/${path}`]
    const required = (path: string) =>
      at(path).post.requestBody.content["application/json"].schema.required.toSorted().join(" ")
    expect(required("sec_policy/{pversion}/rule_sets/{ruleSet}/sec_rules")).toBe(
      "consumers enabled ingress_services providers resolve_labels_as"
    )
    expect(required("traffic_flows/async_queries")).toBe("destinations policy_decisions query_name services sources")
    const offersUsage = (path: string) => at(`${path}/{id}`).get.parameters.some(({ name }) => name === "usage")
    expect(["labels", "pairing_profiles"].map(offersUsage)).toEqual([true, false])
  })

  it("explains fields in requests, updates and answers, and keeps those words out of errors", async () => {
    const { read, send } = await start()
    const { paths } = await read("/openapi.json")
    const fieldsOf = ({ content }) => content["application/json"].schema.properties
    const at = (path: string) => paths[`/api/v2/orgs/{org}/${path}`]
    const preview = at("analysis/preview").post
    expect(fieldsOf(preview.requestBody).suppose.items.properties.remove_keys.description).toContain("take off")
    expect(fieldsOf(preview.responses[200]).displaced_flows.description).toContain("an end is gone")
    const search = fieldsOf(at("traffic_flows/async_queries").post.requestBody)
    expect(search.policy_decisions.description).toContain("an empty list means all")
    const settings = fieldsOf(at("settings/workloads").put.requestBody).workload_goodbye_timeout_seconds
    expect(settings.description).toContain("900 by default")
    expect(settings.items.properties.scope.description).toContain("most labels wins")

    const policy = "/authentication_settings/password_policy"
    expect(fieldsOf(paths[`/api/v2${policy}`].put.requestBody).min_length.description).toContain("8 by default")
    expect((await send("PUT", policy, { min_length: 7 })).text).toContain("must be an integer from 8 to 64")
  })
})
