import type { CreatedOrg, InvalidInput } from "@firebreak/core"
import { randomBytes } from "node:crypto"
import { columns } from "../command/columns.js"
import { Failure } from "../command/Failure.js"

export type Credentials = NonNullable<CreatedOrg["owner"]>

export const randomHex = (bytes: number): string => randomBytes(bytes).toString("hex")

/** A username has the form of an e-mail address. No mail can reach the domain `invalid`. */
export const generateUsername = (): string => `owner-${randomHex(4)}@firebreak.invalid`

/** Words a refusal in the operator's terms. `sources` gives the flag or variable behind each field of the input. */
export const blame =
  (sources: Readonly<Record<string, string>>) =>
  ({ path, reason, message }: InvalidInput): Failure => {
    const source = sources[String(path.at(-1))]
    return new Failure({ message: source === undefined ? message : `${source} ${reason}` })
  }

export const showCredentials = ({ username, password, apiKey }: Credentials): string =>
  columns([
    ["Owner", username],
    ["Password", password],
    ["API key", apiKey.authUsername],
    ["API secret", apiKey.secret]
  ])
