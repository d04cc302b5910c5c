import { syslogLayout } from "@firebreak/http"
import { Context, Either, Layer } from "effect"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { createServer } from "node:tls"
import { expect, it, onTestFinished } from "vitest"
import { startApi } from "../../../../test-support/api.js"
import { eventually } from "../../../../test-support/eventually.js"
import { scratchFolder } from "../../../../test-support/folder.js"
import { describeWith, installed } from "../../../../test-support/requirement.js"
import { destination, destinations } from "../../../../test-support/syslog.js"
import { Catalog } from "../../../core/src/base/storage/Catalog.js"
import { sharedPorts } from "../../../core/test/fixtures.js"
import { syslogDialer } from "../../src/index.js"
import { makeCertificate } from "../login/support/programs.js"

const provide = Layer.merge(syslogDialer({ settleMillis: 20 }), syslogLayout())

/** A TLS listener that keeps the bytes that it is sent. */
const startCollector = async () => {
  const folder = scratchFolder()
  const cert = makeCertificate(folder, "collector")
  const chunks = []
  const server = createServer({ cert, key: readFileSync(join(folder, "collector.key")) }, (socket) =>
    socket.on("data", (chunk) => chunks.push(chunk)).on("error", () => socket.destroy())
  )
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  const remote = { port: server.address().port, tls_enabled: true, tls_ca_bundle: cert }
  const received = (part) =>
    eventually(() => {
      const bytes = Buffer.concat(chunks)
      expect(bytes.includes(part)).toBe(true)
      return bytes
    })
  return { remote, received }
}

/** Reads the frames of RFC 5425, section 4.3: a length in bytes, a space and that many bytes, with nothing between. */
const framesIn = (bytes) => {
  const frames = []
  for (let rest = bytes; rest.length > 0;) {
    const [header, length] = /^([1-9]\d*) /.exec(rest.toString("latin1"))
    frames.push(rest.subarray(header.length, header.length + Number(length)).toString())
    rest = rest.subarray(header.length + Number(length))
  }
  return frames
}

/** A store that writes destinations as stored format 1 has them, without a framing. */
const writingFormat1 = (ports) => {
  const catalog = Context.get(ports, Catalog)
  const stripped = (record) => ({ ...record, body: record.body?.replace(/"tlsFraming":null,?/, "") ?? null })
  const transact = (since, decide) =>
    catalog.transact(since, (changes) =>
      Either.map(decide(changes), (commit) => commit && { ...commit, records: commit.records.map(stripped) })
    )
  return Layer.succeedContext(Context.add(ports, Catalog, { ...catalog, transact }))
}

const label = (api, value) => api.create("/orgs/1/labels", { key: "role", value })
const wholeLines = /^(?:<\d+>1 [^\n]+\n)+$/

describeWith(installed("openssl", "openssl"), "syslog over TLS", () => {
  it("puts each record after its length in bytes", async () => {
    const [collector, api] = await Promise.all([startCollector(), startApi({ provide })])
    await api.create(destinations, destination(collector.remote))
    await label(api, "größe 日本")
    await label(api, "last")
    const frames = framesIn(await collector.received("last"))
    expect(frames.filter((frame) => !/^<\d+>1 [^\n]+$/.test(frame))).toEqual([])
    const events = frames.filter((frame) => frame.includes("label.create"))
    expect(
      events.map((frame) => JSON.parse(frame.slice(frame.indexOf("{"))).resource_changes[0].changes.value.after)
    ).toEqual(["größe 日本", "last"])
  })

  it("ends each record with a line feed when asked to", async () => {
    const [collector, api] = await Promise.all([startCollector(), startApi({ provide })])
    await api.create(destinations, destination(collector.remote, { tls_framing: "line_feed" }))
    await label(api, "last")
    expect(String(await collector.received("last"))).toMatch(wholeLines)
  })

  it("keeps line feeds for a destination of stored format 1, also when a client replaces its address", async () => {
    const [collector, ports] = [await startCollector(), sharedPorts()]
    const before = await startApi({ storage: writingFormat1(ports) })
    const tls = await before.create(destinations, destination(collector.remote))
    const plain = await before.create(destinations, destination({ port: collector.remote.port }))
    await before.engine.close()

    const reading = await startApi({ storage: Layer.succeedContext(ports) })
    expect((await reading.read(destinations)).map(({ tls_framing }) => tls_framing)).toEqual(["line_feed", undefined])
    await reading.update(tls.href, destination(collector.remote))
    await reading.remove(plain.href)
    await reading.engine.close()

    const api = await startApi({ storage: Layer.succeedContext(ports), provide })
    await label(api, "last")
    expect(String(await collector.received("last"))).toMatch(wholeLines)
    await api.update(tls.href, { tls_framing: null })
    expect(await api.read(tls.href)).toHaveProperty("tls_framing", "line_feed")
    await api.update(tls.href, { tls_framing: "octet_counting" })
    expect(await api.read(tls.href)).toHaveProperty("tls_framing", "octet_counting")
  })
})
