import { describe, expect, it } from "vitest"
import { complaint, draft, org, outcome, start, times } from "../support.js"

const labels = `${org}/labels`
const mebibyte = 2 ** 20

describe("a wrong body", () => {
  it("is answered with the field and the cause", async () => {
    const { send } = await start()
    const ports = (entry: string) => `{"name":"a","service_ports":[{"proto":6},${entry}]}`
    for (const [body, message] of [
      [undefined, "The request needs a JSON body"],
      ['{"name": "a",', expect.stringMatching(/^The body is not valid JSON/)],
      ["password=secret", "The body is not valid JSON"],
      [new Uint8Array([0x22, 0xff, 0x22]), "The body is not valid UTF-8"],
      ["[]", "The request must be an object"],
      ["{}", "name is required"],
      ['{"name":7}', "name must be text of 1 to 255 characters"],
      ['{"name":"a\\u0000"}', "name must not hold NUL or a lone surrogate"],
      ['{"name":"\\udc00"}', "name must not hold NUL or a lone surrogate"],
      ['{"name":"a","__proto__":{}}', "__proto__ is not a known field"],
      ['{"name":"a","servicePorts":[]}', "servicePorts is not a known field"],
      [ports('{"proto":6,"prot":1}'), "service_ports[1].prot is not a known field"],
      [ports('{"proto":6,"port":"80"}'), "service_ports[1].port must be an integer from 0 to 65535 or null"],
      [ports('{"proto":6,"port":1e30}'), "service_ports[1].port must be an integer from 0 to 65535"]
    ]) {
      expect.soft(await complaint(send("POST", `${draft}/services`, body))).toEqual(message)
    }
  })
})

describe("the limits", () => {
  it("take a body of 32 MiB and refuse a longer one, whether or not its length is stated", async () => {
    const { send } = await start()
    const [path, full] = ["/orgs/1/workloads", JSON.stringify({ name: "a" }).padEnd(32 * mebibyte)]
    expect(await outcome(send("POST", path, `${full} `))).toBe("413 request_too_large")
    expect(await outcome(send("POST", path, "{}", { "content-length": String(2 ** 40) }))).toBe("413 request_too_large")
    expect(await outcome(send("POST", path, full))).toBe("201")
  })

  it("take only 1 MiB from a sender who has not been identified", async () => {
    const { send } = await start()
    for (const path of ["/login_users/accept_invitation", "/login_users/authenticate?pce_fqdn=localhost"]) {
      for (const headers of [{}, { "content-length": "10" }]) {
        expect(await outcome(send("POST", path, "{}".padEnd(mebibyte + 1), headers))).toBe("413 request_too_large")
      }
      expect(await outcome(send("POST", path, "{}".padEnd(mebibyte)))).toMatch(/^40[16] /)
    }
  })

  it("refuse JSON that nests past 32 levels, and count no bracket inside text", async () => {
    const { send } = await start()
    const nested = (depth: number) => complaint(send("POST", labels, "[".repeat(depth) + "]".repeat(depth)))
    expect(await nested(32)).toBe("The request must be an object")
    expect(await nested(33)).toBe("The body nests more than 32 levels deep")
    expect(await nested(1_000_000)).toBe("The body nests more than 32 levels deep")
    expect(await outcome(send("POST", labels, { key: "app", value: '"[{'.repeat(50) }))).toBe("201")
  })

  it("refuse a list that is too long before they look at its items", async () => {
    const { send } = await start()
    const group = (length: number) =>
      send("POST", `${draft}/label_groups`, { name: "g", key: "app", labels: times(length, () => 7) })
    expect(await complaint(group(10_000))).toMatch(/^labels\[0] /)
    expect(await complaint(group(10_001))).toBe("labels must be a list of at most 10000 items")
  })

  it("let groups nest 10,000 deep, and still find the cycle that would close them", async () => {
    const api = await start()
    const label = await api.label("app", "deep")
    const bottom = await api.drafted("label_groups", "0", { key: "app", labels: [label] })
    let id = bottom.href.split("/").at(-1)
    for (let depth = 1; depth < 10_000; depth++) {
      ;({ id } = await api.engine.labelGroups.create(1, { name: `${depth}`, key: "app", subGroups: [id] }))
    }
    const top = { href: `${draft}/label_groups/${id}` }
    expect(await api.read(`${top.href}/all_labels`)).toMatchObject([label])
    expect(await complaint(api.send("PUT", bottom.href, { sub_groups: [top] }))).toMatch(
      /^sub_groups would form a cycle/
    )
  })
})

describe("a wrong address", () => {
  it("is told apart as an unknown route, an unknown resource or a wrong method", async () => {
    const { send } = await start()
    const missing = async (path: string) => {
      const { status, body } = await send("GET", path)
      return `${status} ${body[0].token} ${body[0].message.split(/[.:]/)[0]}`
    }
    for (const path of ["/nothing", `${org}/Labels`, `${labels}/1/more`, `${draft}/deny_rules`]) {
      expect.soft(await missing(path)).toBe("404 not_found_error Route not found")
    }
    for (const id of ["99", "0", "-1", "01", "abc", "9".repeat(30), "x".repeat(200), "%00", "__proto__"]) {
      expect.soft(await missing(`${labels}/${id}`)).toBe("404 not_found_error Resource not found")
    }
    for (const [method, path, allow] of [
      ["PATCH", `${labels}/1`, "GET, PUT, DELETE"],
      ["DELETE", labels, "GET, POST"],
      ["GET", `${org}/workloads/bulk_create`, "PUT"]
    ]) {
      const { status, headers, body } = await send(method, path)
      expect.soft([status, body[0].token, headers.get("allow")]).toEqual([405, "method_not_allowed_error", allow])
    }
  })

  it("names the parameter of a query that is wrong", async () => {
    const { send } = await start()
    for (const [query, message] of [
      ["max_results=-1", /^max_results must be an integer from 0/],
      ["max_results=many", /^max_results must be an integer from 0/],
      ["online=perhaps", /^online must be true or false/],
      ["name=a&name=b", /^name must be given only once/],
      ["name=a%00", /^name must not hold NUL/],
      ["labels=[[", /^labels must be JSON text/],
      ["labels={}", /^labels must be a list/],
      ["last_heartbeat_on[gte]=yesterday", /^last_heartbeat_on\[gte] must be an RFC 3339/]
    ] as const) {
      expect.soft(await complaint(send("GET", `${org}/workloads?${query}`))).toMatch(message)
    }
  })
})
