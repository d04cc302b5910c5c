import { realpathSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { freePort } from "../../../../../test-support/port.js"
import { installed } from "../../../../../test-support/requirement.js"
import { makeCertificate, useServer } from "./programs.js"

const webRoot = "/usr/share/simplesamlphp/www"

export const simplesamlphpInstalled = installed(
  "simplesamlphp php-cli php-xml php-mbstring openssl",
  webRoot,
  "php",
  "openssl"
)

const emailFormat = "urn:oasis:names:tc:SAML:1.1:nameid-format:emailAddress"

/** The settings with which the provider names users by their e-mail address rather than by a transient id. */
export const emailAsNameId = {
  authproc: { 10: { class: "saml:AttributeNameID", attribute: "mail", Format: emailFormat } }
}

const entraGroups = "http://schemas.microsoft.com/ws/2008/06/identity/claims/groups"
export const entraGroupId = "5b1f6c0e-3d0a-4c57-9a53-0c6f0d1e2a77"

const people = {
  "ada:password": {
    mail: ["ada@example.com"],
    "User.FirstName": ["Ada"],
    "User.LastName": ["Tëst"],
    "User.MemberOf": ["admins", "auditors"]
  },
  "entra:password": { mail: ["entra@example.com"], [entraGroups]: [entraGroupId] },
  "overage:password": {
    mail: ["overage@example.com"],
    "http://schemas.microsoft.com/claims/groups.link": ["https://graph.invalid/getMemberObjects"]
  },
  "adfs:password": { mail: ["adfs@example.com"], "http://schemas.xmlsoap.org/claims/Group": ["admins"] },
  "filtered:password": { mail: ["filtered@example.com"], "User.MemberOf": ["auditors"], [entraGroups]: [entraGroupId] },
  "unmapped:password": { mail: ["unmapped@example.com"], memberOf: ["admins"] },
  "nameless:password": { "User.MemberOf": ["admins"] },
  "namesake:password": { mail: ["Owner@example.com"], "User.MemberOf": ["admins"] }
}

/** A throwaway SimpleSAMLphp as identity provider. It reads its files anew for each request. */
export const useSimplesamlphp = () =>
  useServer(async ({ folder, run }) => {
    const origin = `http://127.0.0.1:${await freePort()}`
    const writePhp = (file: string, variable: string, value: object) =>
      writeFileSync(
        join(folder, file),
        `<?php $${variable} = json_decode(<<<'JSON'\n${JSON.stringify(value)}\nJSON, true);`
      )

    /** Gives the provider the metadata of its services, and settings of its own. */
    const configure = (services: Array<string>, settings: object = {}, entityId = "urn:test:idp") => {
      writePhp("config.php", "config", {
        baseurlpath: `${origin}/`,
        ...Object.fromEntries(
          ["certdir", "loggingdir", "datadir", "tempdir", "metadatadir"].map((key) => [key, folder])
        ),
        secretsalt: "a salt for tests",
        "admin.checkforupdates": false,
        "logging.handler": "file",
        "enable.saml20-idp": true,
        "module.enable": { exampleauth: true },
        "session.cookie.secure": false,
        "session.phpsession.savepath": folder,
        "metadata.sources": [{ type: "flatfile" }, ...services.map((xml) => ({ type: "xml", xml }))]
      })
      const hosted = { host: "__DEFAULT__", auth: "people", privatekey: "idp.key", certificate: "idp.pem" }
      writePhp("saml20-idp-hosted.php", "metadata", { [entityId]: { ...hosted, "sign.logout": true, ...settings } })
    }

    const certificate = makeCertificate(folder, "idp", "rsa")
    const otherCertificate = makeCertificate(folder, "other", "rsa")
    writePhp("authsources.php", "config", { people: { 0: "exampleauth:UserPass", ...people } })
    // PHP compiles the provider once, and what the tests rewrite each time.
    writeFileSync(join(folder, "uncached"), `${realpathSync(folder)}/\n`)
    const php = [
      "php",
      "-d",
      `opcache.blacklist_filename=${folder}/uncached`,
      "-S",
      new URL(origin).host,
      "-t",
      webRoot
    ]
    await run(php, /started/, { SIMPLESAMLPHP_CONFIG_DIR: folder })
    const [loginUrl, logoutUrl] = ["SSOService", "SingleLogoutService"].map((page) => `${origin}/saml2/idp/${page}.php`)
    return { origin, loginUrl, logoutUrl, certificate, otherCertificate, configure }
  })
