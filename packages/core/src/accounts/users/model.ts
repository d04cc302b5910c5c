import { Iterable, Option, Schema } from "effect"
import { Count, defaulted, flag, Name, nullable, OptionalText, ShortText } from "../../base/schema/fields.js"
import { type Branded, firstOrg, idOf, type IdSchema, OrgId, Serial, Uuid } from "../../base/schema/ids.js"
import { claimKey, defineKind, referenceKey, stamps } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { foldName, namesWithoutRealm } from "../../store/access/names.js"

export const UserId: IdSchema<UserId> = idOf("user", Serial)
export type UserId = Branded<number, "user">

/** A colon would end the name in Basic credentials. */
export const Username = Name.pipe(
  Schema.pattern(/^[^\s@:\p{C}]+@[^\s@:\p{C}]+$/u, {
    description: "an e-mail address",
    jsonSchema: { format: "email" }
  })
)

export const UserType = Schema.Literal("local", "external")

const isTimeZone = (timeZone: string): boolean =>
  Option.isSome(Option.liftThrowable(() => new Intl.DateTimeFormat("en", { timeZone }))())

const TimeZone = Name.pipe(Schema.filter(isTimeZone, { description: "an IANA time zone", jsonSchema: {} }))

export const UserInput = Schema.Struct({
  username: Name,
  type: UserType,
  fullName: nullable(ShortText),
  timeZone: nullable(TimeZone),
  locked: flag(false)
})
export interface UserInput extends Schema.Schema.Encoded<typeof UserInput> {}

/** The username and the type may be sent back as they are. */
export const UserPatch = Schema.partial(
  Schema.Struct({
    username: Name,
    type: UserType,
    fullName: Schema.NullOr(ShortText),
    timeZone: Schema.NullOr(TimeZone),
    locked: Schema.Boolean
  })
)
export interface UserPatch extends Schema.Schema.Type<typeof UserPatch> {}

export const User = Schema.Struct({
  id: UserId,
  uuid: Uuid,
  /** The org whose owners manage the account. */
  homeOrg: OrgId,
  username: Name,
  type: UserType,
  fullName: OptionalText,
  timeZone: OptionalText,
  /** An owner's lock. The lockout after failed logins is in `Presence`. */
  locked: Schema.Boolean,
  /** `former` holds the hashes before this one, newest first. */
  password: Schema.NullOr(
    Schema.Struct({ hash: Schema.String, setAt: Schema.String, former: Schema.Array(Schema.String) })
  ),
  invitation: Schema.NullOr(Schema.Struct({ tokenHash: Schema.String, sentAt: Schema.String })),
  /** What the directory said at the last login. Null unless one has vouched for the user. */
  groups: Schema.NullOr(Schema.Array(Schema.String)),
  /** The other names by which the directory knew the user at the last login. */
  otherNames: defaulted(Schema.Array(Schema.String), []),
  loginCount: Count,
  lastLoginOn: OptionalText,
  lastLoginIpAddress: OptionalText,
  ...stamps
})
export type User = typeof User.Type

export const invitationKey = (tokenHash: string): string => `invitation:${tokenHash}`

export type Names = Pick<User, "username" | "otherNames">

export const allNamesOf = ({ username, otherNames }: Names): Array<string> => [username, ...otherNames]

/** Two external users who may be one person share one of these keys. */
export const namesakeKeys = (names: Names): Array<string> => [
  ...new Set(
    allNamesOf(names)
      .flatMap(namesWithoutRealm)
      .map((name) => `namesake:${name}`)
  )
]

export const userKind = defineKind({
  name: "user",
  schema: User,
  serverWide: true,
  unique: ({ username }) => [["username", foldName(username)]],
  index: (user) => [
    user.type,
    ...(user.invitation === null ? [] : [invitationKey(user.invitation.tokenHash)]),
    ...(user.type === "external" ? namesakeKeys(user) : [])
  ]
})

export const userNamed = (view: View, username: string): User | undefined =>
  view.table(userKind).first(claimKey(["username", foldName(username)]))

/**
 * Whether a user can hold roles outside their home org. Any org's owner can make a user of any free name, and would then
 * govern an account that other orgs trust. So only the first org's external users can, as the directory is that org's.
 */
export const mayHoldRolesElsewhere = ({ type, homeOrg }: User): boolean => type === "external" && homeOrg === firstOrg

/** The users whose home the org is. */
export const usersOf = (view: View): Iterable<User> =>
  view.table(userKind).find(referenceKey({ kind: "org", id: view.orgId }))

/** The org's own users, and those of other orgs who may hold roles in it too. */
export const possibleMembersOf = (view: View): Iterable<User> =>
  Iterable.appendAll(
    usersOf(view),
    Iterable.filter(
      view.table(userKind).find("external"),
      (user) => mayHoldRolesElsewhere(user) && user.homeOrg !== view.orgId
    )
  )

/**
 * A login in progress or complete. Its id is the hash of its token. Being in the catalog, it ends in the same commit as
 * the change of password or the lock that ends it.
 */
export const Session = Schema.Struct({
  id: Schema.String,
  user: UserId,
  /** The auth token of the first step opens nothing but the second. */
  stage: Schema.Literal("auth_token", "open"),
  idleSeconds: Count,
  ...stamps
})
export type Session = typeof Session.Type

export const sessionKind = defineKind({ name: "session", schema: Session, serverWide: true })
