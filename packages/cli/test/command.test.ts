import { Effect, Either } from "effect"
import { describe, expect, it } from "vitest"
import { readArguments } from "../src/command/Command.js"
import { commands } from "../src/commands.js"
import { describe as describeDatabase, locate } from "../src/database/Location.js"
import { identityOf } from "../src/serve/addresses.js"
import { serveFlags } from "../src/serve/flags.js"

/** The flags that `serve` would get, or the message with which they are refused. */
const parse = (args, environment = {}) =>
  Either.match(readArguments(commands[0], serveFlags, args, environment), {
    onLeft: ({ message }) => message,
    onRight: ({ values }) => values
  })

describe("flags", () => {
  it("default to HTTPS on loopback, with SQLite in the data folder", () => {
    const flags = parse([], { FIREBREAK_PORT: "" })
    expect(flags).toMatchObject({ host: "127.0.0.1", port: 8443, noTls: false, demo: false, clientCompat: false })
    expect(locate(flags)).toEqual({ type: "sqlite", filename: `${process.cwd()}/.firebreak/firebreak.db` })
  })

  it("are also variables, which a flag overrides", () => {
    const environment = { FIREBREAK_PORT: "1", FIREBREAK_DATA_DIR: "a", FIREBREAK_NO_TLS: "1", FIREBREAK_DEMO: "false" }
    expect(parse(["--port=65535"], environment)).toMatchObject({
      port: 65535,
      dataDir: "a",
      noTls: true,
      demo: false
    })
  })

  it.each([
    [["--port", "65536"], {}, "--port must be a whole number"],
    [["--port", "1e3"], {}, "--port must be a whole number"],
    [["--host="], {}, "--host must be some text"],
    [["--port"], {}, "--port"],
    [["--prot", "1"], {}, "Unknown option '--prot'. See: firebreak serve --help"],
    [["8443"], {}, "takes only flags"],
    [["--public-url", "firebreak.example.com"], {}, "--public-url must be an https://"],
    [["--public-url", "https://example.com/api"], {}, "--public-url must be an https://"],
    [["--database", "mysql://me:hunter2@localhost/db"], {}, "--database must be the path"],
    [["--database", "host=localhost password=hunter2"], {}, "--database must be the path"],
    [[], { FIREBREAK_DEMO: "maybe" }, "FIREBREAK_DEMO must be true, false, 1 or 0"]
  ])("refuse %j %j without repeating a value", (args, environment, reason) => {
    const message = parse(args, environment)
    expect(message).toContain(reason)
    expect(message).not.toContain("hunter2")
  })

  it.each(["postgres://me:hunter2@localhost:5432/db", "postgresql://localhost:5432/db?password=hunter2"])(
    "name the database %s without its password",
    (url) => {
      expect(describeDatabase(locate(parse(["--database", url])))).toBe("PostgreSQL, at localhost:5432/db")
    }
  )
})

describe("the server's identity", () => {
  it.each([
    ["https://127.0.0.2", "127.0.0.2", 443],
    ["http://[::1]:8080", "::1", 8080]
  ])("comes from the public URL %s", async (url, address, port) => {
    expect(await Effect.runPromise(identityOf(new URL(url)))).toEqual({ fqdn: address, endpoints: [{ address, port }] })
  })
})
