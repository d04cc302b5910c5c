import { createClient, openApiDocument } from "@firebreak/http"
import { describe, expect, it } from "vitest"
import { ownerKey } from "../../../../test-support/api.js"
import { complaint, counts, org, start } from "../support.js"

const workloads = `${org}/workloads`

describe("paging over HTTP", () => {
  it("names the next page in a header, on a sorted list only", async () => {
    const api = await start()
    for (const name of "bca") await api.workload(name)
    expect((await api.send("GET", `${workloads}?max_results=2`)).headers.has("x-next-cursor")).toBe(false)
    const first = await api.send("GET", `${workloads}?sort=name&max_results=2`)
    const cursor = first.headers.get("x-next-cursor")
    const second = await api.send("GET", `${workloads}?sort=name&cursor=${cursor}`)
    expect([first, second].map(({ body }) => body.map(({ name }) => name))).toEqual([["a", "b"], ["c"]])
    expect([counts(second), second.headers.has("x-next-cursor")]).toEqual([[3, 3], false])
    expect(await complaint(api.send("GET", `${workloads}?sort=hostname&cursor=${cursor}`))).toBe(
      "cursor must be one that this list gave for the same filters and sort"
    )
    expect(await complaint(api.send("GET", `${workloads}?sort=size`))).toContain("hostname")
  })

  it("is heeded by every list that takes a cursor", async () => {
    const api = await start()
    const cluster = await api.create(`${org}/container_clusters`, { name: "Cluster" })
    const paths = Object.entries(openApiDocument().paths)
      .filter(([, { get }]) => get?.parameters?.some(({ name }) => name === "cursor"))
      .map(([path]) => path.replace("/api/v2", "").replace("{org}", "1").replace("{pversion}", "draft"))
      .map((path) => path.replace(/.*container_clusters\/\{\w+\}/, cluster.href))
    expect(paths.length).toBeGreaterThan(20)
    for (const path of paths) {
      expect(await complaint(api.send("GET", `${path}?sort=created&cursor=x`)), path).toMatch(/^cursor must be/)
      const all = await api.read(path)
      const { body, headers } = await api.send("GET", `${path}?sort=-created&max_results=1`)
      expect([body, headers.has("x-next-cursor")], path).toEqual([all.slice(-1), all.length > 1])
    }
  })

  it("lets the typed client go through all pages", async () => {
    const api = await start()
    for (const name of "bca") await api.workload(name)
    const client = createClient({ url: "http://localhost", credentials: ownerKey, fetch: api.handler })
    const pages = []
    for await (const { items, matched } of client.workloads.list.pages({ query: { max_results: 2 } }))
      pages.push([items.map(({ name }) => name), matched])
    expect(pages).toEqual([
      [["b", "c"], 3],
      [["a"], 3]
    ])
  })
})
