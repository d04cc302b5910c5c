import { decode, type Packet } from "dns-packet"
import { Option } from "effect"
import { type Address, isPeer, parseAddress } from "../addresses.js"
import { isHostName, normalName } from "./patterns.js"

/** A name stood for an address, directly or through aliases. */
export interface Resolution {
  readonly name: string
  readonly address: Address
  /** The shortest lifetime on the way from the name to the address. */
  readonly seconds: number
}

/** Resolvers give up on a longer chain of aliases. */
const longestChain = 16

/** Caches keep no record for longer than a week. */
const longestSeconds = 7 * 86_400

const opcodeAndErrorBits = 0x780f

const decoded: (message: Buffer) => Option.Option<Packet> = Option.liftThrowable(decode)

/** A lifetime with its top bit set means none (RFC 2181, section 8). */
const secondsOf = (ttl = 0): number => (ttl >= 2 ** 31 ? 0 : Math.min(ttl, longestSeconds))

/**
 * What a resolver's answer says of the name that was asked for, and of each alias that it leads through. Records that
 * are not on that chain count for nothing, and nor does a message that cannot be read.
 */
export const resolutionsIn = (message: Buffer): Array<Resolution> => {
  const { type, flags = 0, questions = [], answers = [] } = Option.getOrElse(decoded(message), (): Packet => ({}))
  const [question] = questions
  if (type !== "response" || (flags & opcodeAndErrorBits) !== 0 || question?.class !== "IN") return []
  const recordsOf = (owner: string) => answers.filter(({ name }) => normalName(name) === owner)

  const follow = (name: string, linksLeft: number): Array<Resolution> => {
    const records = recordsOf(name)
    const alias = records.find((record) => record.type === "CNAME")
    if (alias?.type === "CNAME") {
      const target = normalName(alias.data)
      const further = linksLeft === 0 ? [] : follow(target, linksLeft - 1)
      const own = further
        .filter((resolution) => resolution.name === target)
        .map(({ address, seconds }) => ({ name, address, seconds: Math.min(seconds, secondsOf(alias.ttl)) }))
      return [...further, ...own]
    }
    return records.flatMap((record) =>
      record.type === "A" || record.type === "AAAA"
        ? Option.toArray(parseAddress(record.data)).map((address) => ({
            name,
            address,
            seconds: secondsOf(record.ttl)
          }))
        : []
    )
  }
  return follow(normalName(question.name), longestChain).filter(
    ({ name, address }) => isHostName(name) && isPeer(address)
  )
}
