import { Unauthenticated } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import type { Notification } from "../../store/audit/events.js"
import type { Source } from "./applying.js"
import type { AccessRestriction } from "./model.js"

export const spokenSource = (source: Source): string => source ?? "an unknown address"

/**
 * Credentials that are right, from an address that an access restriction keeps out. The holder of a key or a token is
 * told so. Somebody who gave a password gets the plain refusal in its place, since this one would confirm a guess.
 */
export class AddressRefused extends Unauthenticated {
  readonly #source: Source
  readonly #notification: Notification

  constructor(
    readonly orgId: OrgId,
    { id, name }: AccessRestriction,
    callerName: string,
    source: Source
  ) {
    super()
    this.#source = source
    // Notifications are stored as readers of the audit trail get them, so the restriction is named by href.
    const restriction = { href: `/orgs/${orgId}/access_restrictions/${id}`, name }
    this.#notification = {
      type: "request.access_restricted",
      info: { access_restriction: restriction, caller: callerName, src_ip: source ?? null }
    }
  }

  /** The cause, for the audit trail. */
  get notification(): Notification {
    return this.#notification
  }

  override get message(): string {
    return `An access restriction does not allow these credentials from ${spokenSource(this.#source)}`
  }
}
