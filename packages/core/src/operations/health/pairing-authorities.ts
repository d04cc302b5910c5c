// An issuer's hosts cannot pair once its revocation list has run out, and the server fetches no new one.
import { dayMillis } from "../../base/runtime/time.js"
import { type PairingAuthority, pairingAuthorityKind } from "../../inventory/pairing/credentials/model.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { warning } from "./assess.js"
import type { HealthNotice } from "./model.js"

/** An issuer publishes the next list only shortly before the last runs out, so an earlier warning could not be acted on. */
const noticeMillisOf = (lifeMillis: number): number => Math.min(lifeMillis / 10, 30 * dayMillis)

const listNotices = ({ name, issuers, lists }: PairingAuthority, nowMillis: number): Array<HealthNotice> =>
  lists.flatMap(({ signer, issuedAt, nextUpdate }) => {
    if (nextUpdate === null) return []
    const endMillis = Date.parse(nextUpdate)
    if (endMillis - nowMillis > noticeMillisOf(endMillis - Date.parse(issuedAt))) return []
    const list = `The revocation list of "${issuers.find((issuer) => issuer.signer === signer)?.subject}"`
    const advice = `Give the pairing authority "${name}" a new one`
    return endMillis < nowMillis
      ? warning("revocation_list_expired", `${list} ran out at ${nextUpdate}, so its hosts cannot pair. ${advice}`)
      : warning(
          "revocation_list_expiring",
          `${list} runs out at ${nextUpdate}, and its hosts then cannot pair. ${advice}`
        )
  })

export const pairingAuthorityNotices = ({ view, access }: Reading, nowMillis: number): Array<HealthNotice> =>
  access.reach(["pairing_authorities", "read"]) === null
    ? []
    : view
        .table(pairingAuthorityKind)
        .allLive()
        .flatMap((authority) => listNotices(authority, nowMillis))
