import { spawn } from "node:child_process"
import { createSocket } from "node:dgram"
import { once } from "node:events"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { machine, tmpdir } from "node:os"
import { join } from "node:path"
import { expect, onTestFinished, vi } from "vitest"
import { freePort } from "../../../../test-support/port.js"
import { installed } from "../../../../test-support/requirement.js"
import { makeCertificate } from "../login/support/programs.js"

const program = "/usr/sbin/rsyslogd"
const tlsModule = `/usr/lib/${machine()}-linux-gnu/rsyslog/lmnsd_gtls.so`

export const rsyslog = installed("rsyslog rsyslog-gnutls openssl", program, tlsModule, "openssl")

/** A real rsyslog with its default limits, which listens on loopback and writes what it has parsed to a file. */
export const startRsyslog = async () => {
  const folder = mkdtempSync(join(tmpdir(), "firebreak-rsyslog-"))
  const file = (name) => join(folder, name)
  const ports = { tcp: await freePort(), tls: await freePort(), udp: await freePort("udp") }
  const certificate = makeCertificate(folder, "collector")
  const tls = 'streamDriver.name="gtls" streamDriver.mode="1" streamDriver.authMode="anon"'
  writeFileSync(file("received"), "")
  writeFileSync(
    file("rsyslog.conf"),
    `global(workDirectory="${folder}" defaultNetstreamDriverCAFile="${file("collector.pem")}"
       defaultNetstreamDriverCertFile="${file("collector.pem")}" defaultNetstreamDriverKeyFile="${file("collector.key")}"
       parser.escapeControlCharacterTab="off")
     module(load="imtcp")
     module(load="imudp")
     template(name="parsed" type="string" string="%inputname% %syslogseverity-text% %hostname% %app-name% %msg%\\n")
     ruleset(name="collect") { action(type="omfile" file="${file("received")}" template="parsed") }
     input(type="imudp" name="udp" address="127.0.0.1" port="${ports.udp}" ruleset="collect")
     input(type="imtcp" name="tls" address="127.0.0.1" port="${ports.tls}" ruleset="collect" ${tls})
     input(type="imtcp" name="tcp" address="127.0.0.1" port="${ports.tcp}" ruleset="collect")
     action(type="omfile" file="${file("own.log")}")`
  )

  let child
  const start = async () => {
    child = spawn(program, ["-n", "-i", "NONE", "-f", file("rsyslog.conf")], { stdio: "ignore" })
    // It opens its listeners one by one, but writes nothing until all are open.
    const greeting = `greeting-${child.pid}`
    const socket = createSocket("udp4")
    await vi
      .waitFor(() => {
        socket.send(`<134>1 - test greeter - - - ${greeting}`, ports.udp, "127.0.0.1")
        expect(readFileSync(file("received"), "utf8")).toContain(greeting)
      }, 30_000)
      .finally(() => socket.close())
  }
  const stop = async (signal) => {
    if (child.kill(signal)) await once(child, "exit")
  }
  onTestFinished(async () => {
    await stop("SIGKILL")
    rmSync(folder, { recursive: true, force: true })
  })
  await start()

  /** A line that is still being written is left out. */
  const records = () =>
    readFileSync(file("received"), "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => {
        const [, input, severity, host, app, text] = /^(\S*) (\S*) (\S*) (\S*) (.*)$/s.exec(line)
        return { input, severity, host, app, text }
      })
      .filter(({ app }) => app !== "greeter")

  return { ports, certificate, folder, start, stop, records, freeze: () => child.kill("SIGSTOP") }
}
