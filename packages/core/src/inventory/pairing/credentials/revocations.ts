import { Either } from "effect"
import type { OrRefusal } from "../../../base/errors.js"
import { invalid } from "../../../base/schema/parse.js"
import { authorityLimits, type RevocationList } from "./model.js"

const { items, revoked } = authorityLimits

const isSameSeries = (a: RevocationList, b: RevocationList): boolean =>
  a.signer === b.signer && a.partition === b.partition

/**
 * The lists that an authority has once it is given some. Each issuer publishes in its own time, so a list replaces only
 * that issuer's. It never replaces a later one, which would let in what was revoked between the two.
 */
export const withNewLists = (
  held: ReadonlyArray<RevocationList>,
  given: ReadonlyArray<RevocationList>
): OrRefusal<ReadonlyArray<RevocationList>> => {
  const kept: Array<RevocationList> = []
  for (const list of held) {
    const successors = given.filter((each) => isSameSeries(each, list))
    if (successors.length === 0) kept.push(list)
    else if (successors.every(({ issuedAt }) => issuedAt < list.issuedAt)) {
      return invalid("revocationLists", `holds a list that is older than the server's, which is of ${list.issuedAt}`)
    }
  }
  const lists = [...kept, ...given]
  return lists.length > items || lists.reduce((count, { serials }) => count + serials.length, 0) > revoked
    ? invalid("revocationLists", `would leave the authority with more than ${items} lists or ${revoked} entries`)
    : Either.right(lists)
}
