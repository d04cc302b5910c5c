import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import type { View } from "../../records/catalog/View.js"
import type { Managed } from "../../records/workloads.js"
import type { LastHeartbeats } from "../agents/last-heartbeats.js"
import { policyDigestOf } from "./assemble.js"

/** Whether a host last reported the policy that it should have. An attached agent sends no heartbeats, so the product that runs it speaks for it. */
export const hasAppliedPolicy = (view: View, host: Managed, heard: LastHeartbeats, server: ServerFacts): boolean =>
  host.agent.paired
    ? heard.get(host.agent.id)?.applied?.digest === policyDigestOf(view, host, server)
    : host.agent.syncState === "applied"
