import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { freePort } from "../../../../../test-support/port.js"
import { installed } from "../../../../../test-support/requirement.js"
import { useServer } from "./programs.js"

export const freeradiusInstalled = installed("freeradius", "/usr/sbin/freeradius")

export const sharedSecret = "a-shared-secret-for-tests"
export const longPassword = "pässword-".repeat(12).padEnd(116, "x")

const site = (name: string, port: number, reply: string) => `
server ${name} {
  listen {
    type = auth
    ipaddr = 127.0.0.1
    port = ${port}
  }
  authorize {
    ${reply}
    ntdomain
    suffix
    files
    pap
  }
  authenticate {
    Auth-Type PAP {
      pap
    }
  }
}`

const configuration = (folder: string, port: number, unsealedPort: number) => `
libdir = /usr/lib/freeradius
run_dir = ${folder}
logdir = ${folder}
security {
  reject_delay = 0
}
client firebreak {
  ipaddr = 127.0.0.1
  secret = ${sharedSecret}
  require_message_authenticator = yes
}
realm CORP {
}
realm corp.example {
}
modules {
  realm ntdomain {
    format = prefix
    delimiter = "\\\\"
  }
  realm suffix {
    format = suffix
    delimiter = "@"
  }
  pap {
  }
  files {
    filename = ${folder}/users
    key = "%{%{Stripped-User-Name}:-%{User-Name}}"
  }
}
${site("sealed", port, "update reply {\n Message-Authenticator := 0x00\n }")}
${site("unsealed", unsealedPort, "")}
`

const users = `
ada Cleartext-Password := "ada-password"
\tFilter-Id += "admins", Class += "auditors", Class += 0x00ff80

bob Cleartext-Password := "${longPassword}"
\tClass += "viewers"
`

/** A throwaway FreeRADIUS that strips two realms. On `unsealedPort` it sends no Message-Authenticator, as Debian's does by default. */
export const useFreeradius = () =>
  useServer(async ({ folder, run }) => {
    const [port, unsealedPort] = [await freePort("udp"), await freePort("udp")]
    writeFileSync(join(folder, "radiusd.conf"), configuration(folder, port, unsealedPort))
    writeFileSync(join(folder, "users"), users)
    await run(["/usr/sbin/freeradius", "-X", "-d", folder], /Ready to process requests/)
    return { port, unsealedPort }
  })
