import { Schema } from "effect"
import { dayMillis } from "../../base/runtime/time.js"
import { explained } from "../../base/schema/descriptions.js"
import { defaulted, integer } from "../../base/schema/fields.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import type { User } from "./model.js"

const maxPasswordHistory = 24

export const PasswordPolicy = Schema.Struct({
  requireTypeNumber: explained(
    Schema.Boolean,
    "Whether a password needs a digit, as it does by default; at least three of the four types must be required."
  ),
  requireTypeLowercase: explained(
    Schema.Boolean,
    "Whether a password needs a lower-case letter, as it does by default."
  ),
  requireTypeUppercase: explained(
    Schema.Boolean,
    "Whether a password needs an upper-case letter, as it does by default."
  ),
  requireTypeSymbol: explained(
    Schema.Boolean,
    "Whether a password needs something that is neither a letter nor a digit, which by default it does not."
  ),
  minCharactersPerType: explained(
    integer(1, 2),
    "How many characters of each required type a password needs, 1 by default."
  ),
  minLength: explained(integer(8, 64), "The fewest characters in a password, 8 by default."),
  minChangedCharacters: explained(
    integer(1, 4),
    "In how many positions a new password must differ, 1 by default; above 1, a change needs the current password."
  ),
  historyCount: explained(
    integer(1, maxPasswordHistory),
    "How many earlier passwords are barred beside the current one, 1 by default."
  ),
  expireTimeDays: explained(
    integer(0, 999),
    "The age at which a password can only be changed, where 0, the default, is never."
  ),
  sessionTimeoutMinutes: explained(
    integer(1, 1440),
    "How long any user's session may be idle, 10 by default, which is fixed when the session starts."
  ),
  sessionLifetimeMinutes: explained(
    integer(1, 10_080),
    "How long any user's session lasts however busy it is, 720 by default; a change applies at once."
  )
})
export interface PasswordPolicy extends Schema.Schema.Type<typeof PasswordPolicy> {}

const defaults: PasswordPolicy = {
  requireTypeNumber: true,
  requireTypeLowercase: true,
  requireTypeUppercase: true,
  requireTypeSymbol: false,
  minCharactersPerType: 1,
  minLength: 8,
  minChangedCharacters: 1,
  historyCount: 1,
  expireTimeDays: 0,
  sessionTimeoutMinutes: 10,
  sessionLifetimeMinutes: 720
}

const StoredPolicy = Schema.Struct({
  ...PasswordPolicy.fields,
  sessionLifetimeMinutes: defaulted(PasswordPolicy.fields.sessionLifetimeMinutes.from, defaults.sessionLifetimeMinutes)
})

export const passwordPolicyId = "server"

export const passwordPolicyKind = defineKind({
  name: "password_policy",
  schema: Schema.Struct({ id: Schema.String, policy: StoredPolicy, editor: Schema.String, ...stamps }),
  serverWide: true
})

export const passwordPolicyIn = (view: View): PasswordPolicy =>
  view.table(passwordPolicyKind).get(passwordPolicyId)?.policy ?? defaults

const characterTypes = [
  { field: "requireTypeNumber", noun: "digit", pattern: /\p{N}/u },
  { field: "requireTypeLowercase", noun: "lower-case letter", pattern: /\p{Ll}/u },
  { field: "requireTypeUppercase", noun: "upper-case letter", pattern: /\p{Lu}/u },
  { field: "requireTypeSymbol", noun: "symbol", pattern: /[^\p{L}\p{N}]/u }
] as const

export const requiredTypes = (policy: PasswordPolicy): ReadonlyArray<(typeof characterTypes)[number]> =>
  characterTypes.filter(({ field }) => policy[field])

const charactersOf = (password: string): Array<string> => [...password.normalize("NFKC")]

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`

/** What the password lacks, as the end of a sentence that starts with its name. */
export const weaknessOf = (policy: PasswordPolicy, password: string): string | undefined => {
  const characters = charactersOf(password)
  const lacks = requiredTypes(policy)
    .filter(({ pattern }) => characters.filter((one) => pattern.test(one)).length < policy.minCharactersPerType)
    .map(({ noun }) => counted(policy.minCharactersPerType, noun))
  if (characters.length < policy.minLength) lacks.unshift(counted(policy.minLength, "character"))
  return lacks.length === 0 ? undefined : `must have at least ${lacks.join(", ")}`
}

/** The same for a password that replaces `current`. A hash can show only that one character differs, not that more do. */
export const likenessOf = (
  policy: PasswordPolicy,
  password: string,
  current: string | undefined
): string | undefined => {
  const rule = `must differ from the current one in at least ${counted(policy.minChangedCharacters, "position")}`
  if (current === undefined) {
    return policy.minChangedCharacters > 1 ? `${rule}, so the current one must be given too` : undefined
  }
  const [next, last] = [charactersOf(password), charactersOf(current)]
  const changed = (next.length > last.length ? next : last).filter((_, index) => next[index] !== last[index])
  return changed.length < policy.minChangedCharacters ? rule : undefined
}

/** The hashes that a new password must not match. */
export const barredHashes = (policy: PasswordPolicy, { password }: User): ReadonlyArray<string> =>
  password === null ? [] : [password.hash, ...password.former.slice(0, policy.historyCount)]

export const nextPassword = (previous: User["password"], hash: string, setAt: string): User["password"] => ({
  hash,
  setAt,
  former: previous === null ? [] : [previous.hash, ...previous.former].slice(0, maxPasswordHistory)
})

export const isPasswordExpired = ({ expireTimeDays }: PasswordPolicy, { password }: User, nowMillis: number): boolean =>
  expireTimeDays > 0 && password !== null && nowMillis >= Date.parse(password.setAt) + expireTimeDays * dayMillis
