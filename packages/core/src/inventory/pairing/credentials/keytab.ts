import { bytesToHex, bytesToUtf8 } from "@noble/hashes/utils"
import { Either, Encoding } from "effect"
import { InvalidInput } from "../../../base/errors.js"
import { numberIn } from "./der.js"
import { encryptionTypes } from "./encryption.js"
import type { ServiceKey } from "./model.js"

/** As `klist` writes it, so that no two principals have one text. */
export const principalText = (components: ReadonlyArray<string>, realm: string): string => {
  const escaped = (part: string): string => part.replace(/[/@\\]/g, "\\$&")
  return `${components.map(escaped).join("/")}@${escaped(realm)}`
}

/** Takes bytes from the front, and throws when there are too few. */
class Reader {
  constructor(public rest: Uint8Array) {}

  bytes(count: number): Uint8Array {
    if (count > this.rest.length) throw new RangeError("The keytab is cut short")
    const taken = this.rest.subarray(0, count)
    this.rest = this.rest.subarray(count)
    return taken
  }

  number(bytes: number): number {
    return numberIn(this.bytes(bytes))
  }

  text(): string {
    return bytesToUtf8(this.bytes(this.number(2)))
  }
}

export interface KeytabEntry {
  readonly shown: ServiceKey
  /** In hex. */
  readonly key: string
}

const entryIn = (entry: Reader): KeytabEntry | undefined => {
  const [count, realm] = [entry.number(2), entry.text()]
  const components = Array.from({ length: count }, () => entry.text())
  // The type of the name and the time of writing.
  entry.bytes(8)
  const [shortVersion, type] = [entry.number(1), encryptionTypes.get(entry.number(2))]
  const key = entry.bytes(entry.number(2))
  const version = (entry.rest.length >= 4 && entry.number(4)) || shortVersion
  if (components[0]?.toUpperCase() !== "HTTP" || type?.keyBytes !== key.length) return undefined
  return {
    shown: { principal: principalText(components, realm), version, encryptionType: type.name },
    key: bytesToHex(key)
  }
}

/** The AES keys of the HTTP services in a keytab. Any others are not the server's to keep. It throws an `InvalidInput`. */
export const readKeytab = (base64: string): Array<KeytabEntry> => {
  const file = new Reader(Either.getOrThrow(Encoding.decodeBase64(base64.replace(/\s/g, ""))))
  if (file.number(2) !== 0x0502) throw new RangeError("This is no keytab")
  const entries: Array<KeytabEntry> = []
  while (file.rest.length > 0) {
    // A removed entry leaves a hole, whose size is negative. Zero marks the end.
    const size = file.number(4) | 0
    if (size === 0) break
    const bytes = file.bytes(Math.abs(size))
    const entry = size > 0 ? entryIn(new Reader(bytes)) : undefined
    if (entry !== undefined) entries.push(entry)
  }
  if (entries.length > 0) return entries
  throw new InvalidInput({ path: ["keytab"], reason: "holds no AES key of a principal HTTP/<the server's name>" })
}
