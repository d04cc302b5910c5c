import { Health } from "@firebreak/core"
import { Effect } from "effect"
import { type Handler, implement } from "../operations/Group.js"
import { healthApi } from "./api.js"

const running = ["api", "storage"]

const get: Handler<typeof healthApi.get> = () =>
  Effect.flatMap(Health, (service) => service.report()).pipe(
    Effect.map(({ node, ...report }) => [
      {
        ...report,
        type: "standalone",
        notifications: (["cpu", "memory", "disk"] as const)
          .filter((name) => node[name].status !== "normal")
          .map((name) => ({
            status: node[name].status,
            token: `${name}_usage`,
            message: `The ${name} is ${node[name].percent}% used`
          })),
        listenOnlyModeEnabledAt: null,
        nodes: [
          {
            ...node,
            type: "core",
            runlevel: 5,
            disk: [{ location: "disk", value: node.disk }],
            // The report was read from storage and is being served, so both are running.
            services: { status: "normal", services: { running }, running },
            generatedAt: report.generatedAt
          }
        ],
        network: { replication: [] }
      }
    ])
  )

export const health = implement("health", healthApi, { get, getInOrg: get })
