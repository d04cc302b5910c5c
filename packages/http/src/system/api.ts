import { NetworkId } from "@firebreak/core"
import { Schema } from "effect"
import { NameQuery } from "../operations/named.js"
import { collection, json, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { Empty } from "../wire/common.js"
import { href } from "../wire/forms.js"

export const ProductVersion = Schema.Struct({
  version: Schema.String,
  build: Schema.Int,
  longDisplay: Schema.String,
  shortDisplay: Schema.String,
  releaseInfo: Schema.String,
  engineeringInfo: Schema.String
})

export const NetworkSummary = Schema.Struct({ href: href(NetworkId), name: Schema.String })

export const systemApi = {
  noop: operation({ method: "GET", path: "/noop", summary: "Test credentials", reply: json(Empty) }),
  nodeAvailable: operation({
    method: "GET",
    path: "/node_available",
    summary: "Ask whether this server can take requests. It answers 404 when it cannot",
    open: true,
    reply: json(Empty)
  }),
  leader: operation({
    method: "GET",
    path: "/supercluster/leader",
    summary: "Ask whether this server leads its supercluster. It answers 404 if not. A lone server is its own leader",
    experimental: true,
    open: true,
    reply: json(Empty)
  }),
  productVersion: operation({
    method: "GET",
    path: "/product_version",
    summary: "Get the version",
    reply: json(ProductVersion)
  }),
  networks: operation({
    method: "GET",
    path: `${org}/networks`,
    summary: "List networks",
    // Terraform looks for the network's name under `data_center`.
    query: query(NameQuery, { name: ["name", "data_center"] }),
    reply: collection(NetworkSummary)
  })
}
