import { Health } from "@firebreak/core"
import { Effect } from "effect"
import { type Handler, implement } from "../operations/Group.js"
import { healthApi } from "./api.js"
import { healthRecord } from "./record.js"

const get: Handler<typeof healthApi.get> = () =>
  Effect.flatMap(Health, ({ report, memberReports }) =>
    Effect.all([report(), memberReports()], { concurrency: 2 })
  ).pipe(Effect.map(([own, members]) => [own, ...members].map(healthRecord)))

export const health = implement("health", healthApi, { get, getInOrg: get })
