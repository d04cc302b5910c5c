// Reads a Kerberos credential cache of the FILE type, in version 4 of MIT's format.

export interface Cache {
  /** The realm of the principal that logged in. */
  readonly realm: string
  readonly tickets: ReadonlyArray<{ readonly service: string; readonly ticket: Buffer; readonly sessionKey: Buffer }>
}

/** It throws if the file is of another format. */
export const readCache = (file: Buffer): Cache => {
  let at = 0
  const number = (bytes: number): number => file.readUIntBE((at += bytes) - bytes, bytes)
  const counted = (): Buffer => {
    const length = number(4)
    return file.subarray(at, (at += length))
  }
  const principal = (): { readonly realm: string; readonly name: string } => {
    const [, length, realm] = [number(4), number(4), counted().toString()]
    return { realm, name: Array.from({ length }, () => counted().toString()).join("/") }
  }
  const skipList = (): void => {
    for (let left = number(4); left > 0; left--) void [number(2), counted()]
  }

  if (number(2) !== 0x0504) throw new Error("It is not in version 4 of the format")
  const headerBytes = number(2)
  at += headerBytes
  const { realm } = principal()
  const tickets: Array<Cache["tickets"][number]> = []
  while (at < file.length) {
    const [, service, , sessionKey] = [principal(), principal(), number(2), counted()]
    // Four times, whether the ticket is from user to user, and its flags. Addresses and authorization data follow.
    at += 4 * 4 + 1 + 4
    skipList()
    skipList()
    const [ticket] = [counted(), counted()]
    tickets.push({ service: service.name, ticket, sessionKey })
  }
  return { realm, tickets }
}
