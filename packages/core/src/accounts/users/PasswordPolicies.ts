import { Effect, Either, Schema } from "effect"
import type { NotFound, Refusal } from "../../base/errors.js"
import { firstOrg } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import type { View } from "../../records/catalog/View.js"
import { orgKind } from "../../records/orgs.js"
import { changeOf } from "../../store/audit/events.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { type Patch, patched } from "../../store/resources/Resource.js"
import { changedFields, checkRevision, type Conditions, revise, unstored } from "../../store/resources/revise.js"
import {
  PasswordPolicy,
  passwordPolicyId,
  passwordPolicyIn,
  passwordPolicyKind as kind,
  requiredTypes
} from "./password-policy.js"

/** `editor` is null until somebody changes the policy. */
export type ShownPasswordPolicy = PasswordPolicy & {
  readonly revision: number
  readonly updatedAt: string
  readonly editor: string | null
}

const parsePatch = parse(Schema.partial(PasswordPolicy))
const parsePolicy = parse(PasswordPolicy)

/** Until somebody changes it, the policy is as old as the first org. */
const storedIn = (view: View): Either.Either<ReturnType<typeof kind.decode>, NotFound> =>
  Either.orElse(view.require(kind, passwordPolicyId), () =>
    Either.map(view.require(orgKind, firstOrg), (org) =>
      kind.decode({ ...org, ...unstored, id: passwordPolicyId, policy: passwordPolicyIn(view), editor: "" })
    )
  )

/** The rules for local passwords and idle sessions. They hold for the whole server, so the first org's owners set them. */
export class PasswordPolicies extends Effect.Service<PasswordPolicies>()("firebreak/PasswordPolicies", {
  effect: Effect.map(Store, (store) => ({
    /** Gives the rules that local users' passwords must meet. */
    get: (): Read<ShownPasswordPolicy> =>
      Effect.flatMap(store.read(firstOrg, ["authentication", "read"]), ({ view }) =>
        Either.map(storedIn(view), ({ policy, revision, updatedAt, editor }) => ({
          ...policy,
          revision,
          updatedAt,
          editor: editor || null
        }))
      ),

    /**
     * Changes the rules for passwords. A stricter policy applies to each password when it is next changed, and an
     * expiry to all of them at once.
     */
    update: (patch: Patch<PasswordPolicy>, conditions?: Conditions): Write<void, Refusal> =>
      store.write(firstOrg, { permission: ["authentication", "write"], event: "password_policy.update" }, (tx) =>
        Either.gen(function* () {
          const before = yield* storedIn(tx.view)
          const basedOn = yield* checkRevision(before, conditions)
          const previous = before.policy
          const policy = yield* parsePolicy(patched(previous, yield* parsePatch(patch)))
          if (requiredTypes(policy).length < 3)
            yield* invalid([], "must leave at least three types of character required")
          const next = { ...before, policy, editor: tx.circumstances.caller.name }
          const after = yield* revise(tx, before, next, { basedOn, fields: changedFields(previous, policy) })
          if (after !== before) tx.put(kind, after)
          const stored = tx.created(passwordPolicyId)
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
