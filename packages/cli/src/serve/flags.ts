import { Option } from "effect"
import { optional, type Syntax, text, toggle, type Values, withDefault } from "../command/Flag.js"
import { databaseFlags } from "../database/Location.js"
import { secretKeyFlags } from "../login/keyFile.js"

const port: Syntax<number> = {
  placeholder: "PORT",
  expected: "a whole number from 0 to 65535",
  parse: (value) => (/^\d{1,5}$/.test(value) && Number(value) <= 65_535 ? Option.some(Number(value)) : Option.none())
}

const origin: Syntax<URL> = {
  placeholder: "URL",
  expected: "an https:// or http:// URL with only a host and a port, such as https://firebreak.example.com:8443",
  parse: (value) =>
    Option.filter(
      Option.liftThrowable(() => new URL(value))(),
      (url) => /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`
    )
}

export const serveFlags = {
  host: withDefault(text("ADDRESS"), "127.0.0.1", "The address to listen on"),
  port: withDefault(port, 8443, "The port to listen on, or 0 for any free one"),
  ...databaseFlags,
  ...secretKeyFlags,
  tlsCert: optional(text("FILE"), "A PEM certificate and its chain (default: one made on first start)"),
  tlsKey: optional(text("FILE"), "That certificate's PEM private key"),
  noTls: toggle("Serve plain HTTP, as behind a proxy that does the TLS"),
  publicUrl: optional(origin, "Where clients and agents reach the server"),
  clientCompat: toggle("Favour today's API clients where they contradict the API's specification"),
  demo: toggle("Fill an empty database with an example company")
}

export type ServeFlags = Values<typeof serveFlags>
