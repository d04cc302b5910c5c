import { mkdirSync, writeFileSync } from "node:fs"
import { isIP } from "node:net"
import { join } from "node:path"
import { generate } from "selfsigned"

const dayMillis = 86_400_000

/** A certificate such as release 0.1.0 made for itself, with `daysLeft` of its 820 days to go. */
export const selfSigned = async ({ daysLeft = 819, names = [] as Array<string> } = {}) => {
  const { cert, private: key } = await generate([{ name: "commonName", value: "Firebreak" }], {
    keyType: "ec",
    curve: "P-256",
    algorithm: "sha256",
    notBeforeDate: new Date(Date.now() + (daysLeft - 820) * dayMillis),
    notAfterDate: new Date(Date.now() + daysLeft * dayMillis),
    extensions: [
      { name: "basicConstraints", cA: false, critical: true },
      { name: "keyUsage", digitalSignature: true, critical: true },
      { name: "extKeyUsage", serverAuth: true },
      {
        name: "subjectAltName",
        altNames: [...names, "localhost", "127.0.0.1", "::1"].map((name) =>
          isIP(name) ? { type: 7, ip: name } : { type: 2, value: name }
        )
      }
    ]
  })
  return { cert, key }
}

/** The certificate of an authority that signs nothing. */
export const authorityPem = async () => {
  const extensions = [{ name: "basicConstraints", cA: true } as const]
  return (await generate([{ name: "commonName", value: "Hosts" }], { keyType: "ec", algorithm: "sha256", extensions }))
    .cert
}

/** Puts such a certificate into a data folder, as that release did. */
export const putSelfSigned = async (dataDir: string, options?: Parameters<typeof selfSigned>[0]) => {
  const { cert, key } = await selfSigned(options)
  mkdirSync(dataDir, { recursive: true })
  writeFileSync(join(dataDir, "certificate.pem"), cert)
  writeFileSync(join(dataDir, "certificate-key.pem"), key, { mode: 0o600 })
  return cert
}
