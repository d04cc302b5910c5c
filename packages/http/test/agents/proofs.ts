import { SecretKey } from "@firebreak/core"
import { Effect, Layer, Redacted } from "effect"
import { agentClientOf, hostOf } from "../../../../test-support/agents.js"
import type { Issued } from "../../../../test-support/openssl.js"
import { certificateSigner } from "../../../agent/src/credentials/certificate.js"
import { proofOf, type Signer } from "../../../agent/src/credentials/proof.js"
import { write } from "../../../agent/src/protocol.js"
import { org, start } from "../support.js"

export const authorities = `${org}/pairing_authorities`

export const startWithKey = (options: Parameters<typeof start>[0] = {}) =>
  start({ ...options, provide: Layer.succeed(SecretKey, Redacted.make("k".repeat(32))) })

/** A proof as the agent makes it, in the wire's spelling. */
export const proofBy = (signer: Signer, { orgId = 1, server = "localhost" } = {}) =>
  JSON.parse(write(proofOf(signer, orgId, server)))

export const proofFor = async ({ file, keyFile }: Issued, options?: Parameters<typeof proofBy>[1]) =>
  proofBy(await Effect.runPromise(certificateSigner(file, keyFile)), options)

export const sendProof = async ({ handler }, proof: unknown, { authorization = undefined, ...fields } = {}) =>
  agentClientOf(handler, authorization).send("POST", "/pair", { proof: await proof, ...hostOf("host"), ...fields })

/** The workload that the host became, or else the status and the reason of the refusal. */
export const tryProof = async (...call: Parameters<typeof sendProof>) => {
  const { status, body } = await sendProof(...call)
  return status === 201 ? body.workload.href : `${status} ${body[0].message}`
}

export const unpair = (api, href: string) =>
  api.send("PUT", `${org}/workloads/unpair`, { workloads: [{ href }], firewall_restore: "saved" })
