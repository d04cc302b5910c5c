import { execFileSync } from "node:child_process"
import { mkdirSync, writeFileSync } from "node:fs"
import { connect } from "node:net"
import { once } from "node:events"
import { join } from "node:path"
import { vi } from "vitest"
import { freePort } from "../../../../../test-support/port.js"
import { installed } from "../../../../../test-support/requirement.js"
import { makeCertificate, useServer } from "./programs.js"

export const slapdInstalled = installed("slapd ldap-utils openssl", "/usr/sbin/slapd", "ldapmodify", "openssl")

export const suffix = "dc=example,dc=com"
export const groupDn = (name: string) => `cn=${name},ou=groups,${suffix}`
export const reader = { dn: `cn=reader,${suffix}`, password: "reader-password" }
const root = { dn: `cn=root,${suffix}`, password: "root-password" }

/** Strangers see `ou=people` without its groups, and nothing of `ou=partners`. */
const configuration = (folder: string) => `
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
attributeoptions x-
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload memberof
TLSCertificateFile ${folder}/slapd.pem
TLSCertificateKeyFile ${folder}/slapd.key
# As Active Directory does, take a DN with an empty password for an anonymous bind, which succeeds.
allow bind_anon_dn

database mdb
suffix "${suffix}"
rootdn "${root.dn}"
rootpw ${root.password}
directory ${folder}/data
dbnosync
overlay memberof
access to attrs=userPassword by anonymous auth
access to attrs=memberOf by users read
access to dn.subtree="ou=partners,${suffix}" by users read by anonymous auth
access to * by * read
`

const base64 = (text: string) => Buffer.from(text).toString("base64")
const entry = (dn: string, ...lines: Array<string>) => [`dn:: ${base64(dn)}`, "changetype: add", ...lines].join("\n")
const unit = (name: string) => entry(`ou=${name},${suffix}`, "objectClass: organizationalUnit")
const person = (rdns: string, uid: string, name: string, password: string, ...more: Array<string>) =>
  entry(
    `${rdns},${suffix}`,
    "objectClass: inetOrgPerson",
    "sn: -",
    ...Object.entries({ uid, cn: name, userPassword: password }).map(([key, value]) => `${key}:: ${base64(value)}`),
    ...more
  )
const group = (name: string, ...members: Array<string>) =>
  entry(groupDn(name), "objectClass: groupOfNames", ...members.map((rdns) => `member:: ${base64(`${rdns},${suffix}`)}`))

export const oddName = String.raw`#o'hara, (zoë)*+\x`
const oddRdns = String.raw`uid=\#o'hara\, (zoë)*\+\\x,ou=people`

const contents = [
  entry(suffix, "objectClass: dcObject", "objectClass: organization", "o: Example"),
  entry(reader.dn, "objectClass: person", "sn: -", `userPassword: ${reader.password}`),
  ...["people", "partners", "groups"].map(unit),
  person("uid=ada,ou=people", "ada", "Ada Test", "ada-password", "employeeType: staff"),
  person("uid=bob,ou=people", "bob", "Bob Test", "bob-password"),
  person("uid=eve,ou=people", "eve", "Eve Test", "eve-password"),
  person("uid=mal,ou=people", "chief", "Mal Test", "mal-password", "uid: mal"),
  person(oddRdns, oddName, "Zoë Test", "pässword"),
  person("uid=owner@example.com,ou=people", "owner@example.com", "Namesake", "namesake-password"),
  person("uid=pat,ou=partners", "pat", "Pat Test", "pat-password"),
  person("uid=ada,ou=partners", "ada", "Another Ada", "other-password"),
  group("admins", "uid=ada,ou=people", "uid=owner@example.com,ou=people"),
  group("viewers", "uid=bob,ou=people", "uid=pat,ou=partners", "uid=ada,ou=partners", oddRdns)
]

const accepts = async (port: number) => {
  const socket = connect(port, "127.0.0.1")
  await once(socket, "connect")
  socket.destroy()
}

/** A throwaway OpenLDAP. Its entries go in over the wire, since `slapadd` would leave `memberOf` empty. */
export const useSlapd = () =>
  useServer(async ({ folder, run }) => {
    const certificate = makeCertificate(folder, "slapd")
    const otherCertificate = makeCertificate(folder, "other")
    const [port, tlsPort] = [await freePort(), await freePort()]
    mkdirSync(join(folder, "data"))
    writeFileSync(join(folder, "slapd.conf"), configuration(folder))
    // The certificate does not name the second address.
    const urls = [`ldap://127.0.0.1:${port}`, `ldap://127.0.0.2:${port}`, `ldaps://127.0.0.1:${tlsPort}`]
    await run(["/usr/sbin/slapd", "-d", "none", "-f", "slapd.conf", "-h", urls.join(" ")], /slapd starting/)
    await vi.waitFor(() => accepts(tlsPort), 30_000)
    const modify = (input: string) =>
      execFileSync("ldapmodify", ["-x", "-H", urls[0], "-D", root.dn, "-w", root.password], { input, stdio: "pipe" })
    modify(contents.join("\n\n"))
    return { port, tlsPort, certificate, otherCertificate, modify }
  })
