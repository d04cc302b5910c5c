import { TrafficMap } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { mapApi } from "./api.js"

export const trafficMap = implement("trafficMap", mapApi, {
  draw: ({ orgId, body: { maxResults, ...rest } }) =>
    Effect.flatMap(TrafficMap, ({ draw }) => draw(orgId, { ...rest, limit: maxResults })),
  flowsOfLink: ({ orgId, body: { maxResults, ...rest } }) =>
    Effect.flatMap(TrafficMap, ({ flowsOfLink }) => flowsOfLink(orgId, { ...rest, limit: maxResults }))
})
