import { Effect, Either, Schema } from "effect"
import { type Read, Store, type Write } from "../catalog/Store.js"
import type { Refusal } from "../errors.js"
import { changeOf } from "../events/model.js"
import { firstOrg, orgKind } from "../orgs/model.js"
import { type Patch, patched } from "../resources/Resource.js"
import { invalid, parse } from "../schema/parse.js"
import {
  PasswordPolicy,
  passwordPolicyId,
  passwordPolicyIn,
  passwordPolicyKind as kind,
  requiredTypes
} from "./password-policy.js"

/** `editor` is null until somebody changes the policy. */
export type ShownPasswordPolicy = PasswordPolicy & { readonly updatedAt: string; readonly editor: string | null }

const parsePatch = parse(Schema.partial(PasswordPolicy))
const parsePolicy = parse(PasswordPolicy)

/** The rules for local passwords and idle sessions. They hold for the whole server, so the first org's owners set them. */
export class PasswordPolicies extends Effect.Service<PasswordPolicies>()("firebreak/PasswordPolicies", {
  dependencies: [Store.Default],
  effect: Effect.map(Store, (store) => ({
    get: (): Read<ShownPasswordPolicy> =>
      Effect.flatMap(store.read(firstOrg, ["authentication", "read"]), ({ view }) =>
        Either.map(view.require(orgKind, firstOrg), ({ createdAt }) => {
          const stored = view.table(kind).get(passwordPolicyId)
          return {
            ...passwordPolicyIn(view),
            updatedAt: stored?.updatedAt ?? createdAt,
            editor: stored?.editor ?? null
          }
        })
      ),

    /** A stricter policy applies to each password when it is next changed, and an expiry to all of them at once. */
    update: (patch: Patch<PasswordPolicy>): Write<void, Refusal> =>
      store.write(firstOrg, { permission: ["authentication", "write"], event: `${kind.name}.update` }, (tx) =>
        Either.gen(function* () {
          const previous = passwordPolicyIn(tx.view)
          const policy = yield* parsePolicy(patched(previous, yield* parsePatch(patch)))
          if (requiredTypes(policy).length < 3)
            yield* invalid([], "must leave at least three types of character required")
          const stored = tx.created(passwordPolicyId)
          tx.put(kind, { ...stored, policy, editor: tx.circumstances.caller.name })
          tx.audit(
            changeOf(kind.name, [
              { ...stored, ...previous },
              { ...stored, ...policy }
            ])
          )
        })
      )
  }))
}) {}
