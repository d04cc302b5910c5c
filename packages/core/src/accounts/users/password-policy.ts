import { Schema } from "effect"
import { dayMillis } from "../../base/runtime/time.js"
import { defaulted, integer } from "../../base/schema/fields.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import type { User } from "./model.js"

const maxPasswordHistory = 24

export const PasswordPolicy = Schema.Struct({
  requireTypeNumber: Schema.Boolean,
  requireTypeLowercase: Schema.Boolean,
  requireTypeUppercase: Schema.Boolean,
  requireTypeSymbol: Schema.Boolean,
  minCharactersPerType: integer(1, 2),
  minLength: integer(8, 64),
  /** Compared position by position with the current password. */
  minChangedCharacters: integer(1, 4),
  /** How many passwords before the current one are barred too. */
  historyCount: integer(1, maxPasswordHistory),
  /** 0 is never. */
  expireTimeDays: integer(0, 999),
  sessionTimeoutMinutes: integer(1, 1440),
  /** A session ends this long after its login, however much it is used. */
  sessionLifetimeMinutes: integer(1, 10_080)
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
  sessionLifetimeMinutes: defaulted(PasswordPolicy.fields.sessionLifetimeMinutes, defaults.sessionLifetimeMinutes)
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
