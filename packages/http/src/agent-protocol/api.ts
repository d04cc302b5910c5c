import type { PolicyAnswer } from "@firebreak/core"
import {
  AgentOrders,
  Heartbeat,
  HeldSets,
  orgOfActivationCode,
  PairingRequest,
  RegionOffer,
  StatusReport,
  WaitSeconds
} from "@firebreak/core/internal"
import { Predicate, Schema } from "effect"
import { body } from "../operations/body.js"
import { created, json, operation, type Reply } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { respond } from "../server/respond.js"
import { RefShape } from "../wire/forms.js"
import { authenticateAgent } from "./credentials.js"
import { PolicyAnswerRecord, writePolicy } from "./policy.js"

const pairing = body(PairingRequest)

const paired = { atRoot: true, authenticate: authenticateAgent } as const

const policyReply: Reply<PolicyAnswer> = {
  ...json(PolicyAnswerRecord),
  otherStatuses: { 304: { description: "The policy is one that If-None-Match names" } },
  render: ({ digest, policy, changes }, place) => {
    const headers = { etag: `"${digest}"`, "cache-control": "no-store" }
    if (policy === null) return respond(304, { json: undefined, headers })
    return { json: writePolicy(policy, changes, place), headers }
  }
}

export const agentProtocolApi = {
  pair: operation({
    method: "POST",
    path: "/agent/v1/pair",
    atRoot: true,
    open: true,
    summary:
      "Pair a host, with an activation code, a certificate or a ticket. One that sends its present credentials keeps its workload",
    body: {
      ...pairing,
      // The path names no org, so the hrefs of labels are read in the org of the code.
      read: (json, place) => {
        const code = Predicate.hasProperty(json, "activation_code") ? json.activation_code : undefined
        const orgId = Predicate.isString(code) ? orgOfActivationCode(code) : undefined
        return pairing.read(json, { ...place, orgId: orgId ?? place.orgId })
      }
    },
    reply: created(
      Schema.Struct({ workload: RefShape, ven: RefShape, authUsername: Schema.String, secret: Schema.String })
    )
  }),
  heartbeat: operation({
    ...paired,
    method: "POST",
    path: "/agent/v1/heartbeat",
    summary: "Report what has changed on the host, and learn the digest of its policy",
    auditable: false,
    body: { ...body(Heartbeat), whenEmpty: {} },
    reply: json(AgentOrders)
  }),
  policy: operation({
    ...paired,
    method: "GET",
    path: "/agent/v1/policy",
    summary: "Get the host's policy. With If-None-Match it answers 304 if that has not changed within `wait` seconds",
    query: query(Schema.Struct({ waitSeconds: Schema.optional(WaitSeconds), heldSets: Schema.optional(HeldSets) }), {
      waitSeconds: "wait"
    }),
    reply: policyReply,
    spellings: { known: "If-None-Match" }
  }),
  offer: operation({
    ...paired,
    method: "GET",
    path: "/agent/v1/offer",
    summary: "Learn which policy this server would give the host, before moving to it",
    reply: json(RegionOffer)
  }),
  status: operation({
    ...paired,
    method: "POST",
    path: "/agent/v1/status",
    summary: "Report that the agent is suspended, active again or shutting down",
    body: body(StatusReport),
    reply: json(AgentOrders)
  })
}
