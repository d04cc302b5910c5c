import { accessFlags } from "../access/flags.js"
import { optional, origin, text, toggle, type Values, wholeNumber, withDefault } from "../command/Flag.js"
import { databaseFlags } from "../database/Location.js"
import { syslogFlags } from "../events/syslog.js"
import { secretKeyFlags } from "../login/keyFile.js"
import { trafficFlags } from "../traffic/database.js"

export const serveFlags = {
  host: withDefault(text("ADDRESS"), "127.0.0.1", "The address to listen on"),
  port: withDefault(wholeNumber("PORT", 0, 65_535), 8443, "The port to listen on, or 0 for any free one"),
  ...databaseFlags,
  ...trafficFlags,
  ...secretKeyFlags,
  tlsCert: optional(text("FILE"), "A PEM certificate and its chain (default: one made on first start)"),
  tlsKey: optional(text("FILE"), "That certificate's PEM private key"),
  noTls: toggle("Serve plain HTTP, as behind a proxy that does the TLS"),
  publicUrl: optional(origin, "Where clients and agents reach the server"),
  ...accessFlags,
  ...syslogFlags,
  clientCompat: toggle("Favour today's API clients where they contradict the API's specification"),
  demo: toggle("Fill an empty database with an example company")
}

export type ServeFlags = Values<typeof serveFlags>
