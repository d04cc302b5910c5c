import { orgOfActivationCode, PairingRequest } from "@firebreak/core/schemas"
import { Predicate, Schema } from "effect"
import { body } from "../operations/body.js"
import { created, operation } from "../operations/Operation.js"
import { RefShape } from "../wire/forms.js"

const pairing = body(PairingRequest)

export const agentProtocolApi = {
  pair: operation({
    method: "POST",
    path: "/agent/v1/pair",
    atRoot: true,
    open: true,
    summary: "Pair a host, with an activation code",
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
  })
}
