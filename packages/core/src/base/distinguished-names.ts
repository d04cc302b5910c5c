// The subject of a certificate has many spellings. Tools differ in the order of its parts, in their separators, in how
// they escape, and in what they call an attribute. An operator pastes whichever their tool printed.
import { bytesToUtf8, hexToBytes } from "@noble/hashes/utils"

type Attribute = readonly [type: string, value: string]

/** The parts of a name. Each has one attribute, or rarely several. */
export type NameParts = ReadonlyArray<ReadonlyArray<Attribute>>

/** What tools call each attribute. The first is the name that is shown. */
const spellings = [
  "CN commonName 2.5.4.3",
  "SN surname 2.5.4.4",
  "serialNumber 2.5.4.5",
  "C countryName 2.5.4.6",
  "L localityName 2.5.4.7",
  "ST S stateOrProvinceName 2.5.4.8",
  "street streetAddress 2.5.4.9",
  "O organizationName 2.5.4.10",
  "OU organizationalUnitName 2.5.4.11",
  "title T 2.5.4.12",
  "description 2.5.4.13",
  "businessCategory 2.5.4.15",
  "postalCode 2.5.4.17",
  "GN G givenName 2.5.4.42",
  "initials I 2.5.4.43",
  "dnQualifier 2.5.4.46",
  "organizationIdentifier 2.5.4.97",
  "UID userId 0.9.2342.19200300.100.1.1",
  "DC domainComponent 0.9.2342.19200300.100.1.25",
  "emailAddress E email 1.2.840.113549.1.9.1",
  "unstructuredName 1.2.840.113549.1.9.2"
].map((names) => names.split(" "))

const usualNames = new Map(spellings.flatMap((names) => names.map((name) => [name.toLowerCase(), names[0]] as const)))

const usualName = (type: string): string => usualNames.get(type.toLowerCase().replace(/^oid\./, "")) ?? type

/** Only ASCII is folded, since some other letters would fold to those of another host's name. */
const folded = (value: string): string =>
  value
    .replace(/ +/g, " ")
    .replace(/^ | $/g, "")
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase())

/** Equal for two spellings of one name, in either order. */
export const keyOfName = (parts: NameParts): string => {
  const texts = parts.map((part) =>
    part.map(([type, value]) => JSON.stringify([usualName(type), folded(value)])).sort()
  )
  const [forward, backward] = [texts.join(";"), texts.toReversed().join(";")]
  return forward < backward ? forward : backward
}

const unescaped = (value: string): string =>
  value.replace(/((?:\\x?[0-9a-f]{2})+)|\\(.)/gis, (_, bytes: string | undefined, character: string) =>
    bytes === undefined ? character : bytesToUtf8(hexToBytes(bytes.replace(/\\x?/gi, "")))
  )

const withCommas = /\s*([\w.-]+)\s*=(?: *"((?:\\.|[^\\"])*)" *|((?:\\.|[^\\,+])*))([,+]|$)/gsy
const withSlashes = /([\w.-]+)=()((?:\\.|[^\\/+])*)([/+]|$)/gsy

/** Reads `CN=web-1,O=Acme`, `subject=O = Acme, CN = web-1` and `/O=Acme/CN=web-1`. Undefined for any other text. */
export const readName = (given: string): NameParts | undefined => {
  const whole = given.trim().replace(/^subject\s*[=:]\s*/i, "")
  const [pattern, text] = whole.startsWith("/") ? [withSlashes, whole.slice(1)] : [withCommas, whole]
  const parts: Array<Array<Attribute>> = []
  let part: Array<Attribute> = []
  for (const [, type = "", quoted, plain = "", separator] of text.matchAll(pattern)) {
    part.push([type, unescaped(quoted || plain)])
    if (separator === "+") continue
    parts.push(part)
    if (separator === "") return parts
    part = []
  }
  return undefined
}

const attributeText = ([type, value]: Attribute): string => `${usualName(type)}=${value.replace(/["+,;<>\\]/g, "\\$&")}`

/** Writes the parts of a certificate's name as RFC 4514 does, which is last to first. */
export const nameText = (parts: NameParts): string =>
  parts
    .map((part) => part.map(attributeText).join("+"))
    .toReversed()
    .join(",")
