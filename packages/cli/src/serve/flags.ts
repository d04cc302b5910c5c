import { Option } from "effect"
import { accessFlags } from "../access/flags.js"
import { optional, origin, type Syntax, text, toggle, type Values, wholeNumber, withDefault } from "../command/Flag.js"
import { databaseFlags } from "../database/Location.js"
import { syslogFlags } from "../events/syslog.js"
import { secretKeyFlags } from "../login/keyFile.js"
import { regionFlags } from "../supercluster/storage.js"
import { trafficFlags } from "../traffic/database.js"

const moment: Syntax<Date> = {
  placeholder: "TIME",
  expected: "now, or a time after 1970 in UTC such as 2025-01-01T00:00:00Z",
  parse: (value) => {
    if (value === "now") return Option.some(new Date())
    // Date would take 30 February for a day in March.
    const isExact = (date: Date): boolean => date.getTime() > 0 && date.toISOString().replace(".000Z", "Z") === value
    return Option.liftPredicate(new Date(value), isExact)
  }
}

export const testFlags = {
  testControls: toggle("Serve a test double, with its controls under /test. It needs --database memory and loopback"),
  seed: optional(text("SEED"), "With --test-controls: the seed of all ids and secrets (default: a random one)"),
  estate: optional(text("FILE"), "With --test-controls: an estate in JSON to start with"),
  clock: optional(moment, "With --test-controls: where the clock starts, or now (default: 2025-01-01T00:00:00Z)")
}

export const serveFlags = {
  host: withDefault(text("ADDRESS"), "127.0.0.1", "The address to listen on"),
  port: withDefault(wholeNumber("PORT", 0, 65_535), 8443, "The port to listen on, or 0 for any free one"),
  ...databaseFlags,
  ...trafficFlags,
  ...regionFlags,
  ...secretKeyFlags,
  tlsCert: optional(text("FILE"), "A PEM certificate and its chain (default: one from Firebreak's own authority)"),
  tlsKey: optional(text("FILE"), "That certificate's PEM private key"),
  noTls: toggle("Serve plain HTTP, as behind a proxy that does the TLS"),
  publicUrl: optional(
    origin,
    "Where clients and agents reach the server, for records, SAML and the certificate (default: localhost)"
  ),
  ...accessFlags,
  ...syslogFlags,
  clientCompat: toggle("Answer as Terraform and existing SIEM rules expect: unpairing deletes the workload, and more"),
  strictSpec: toggle("Follow the letter of the API's specification, although today's clients lose data by it"),
  noConsole: toggle("Serve only the API, without the console"),
  demo: toggle("Fill an empty database with an example company"),
  ...testFlags
}

export type ServeFlags = Values<typeof serveFlags>
