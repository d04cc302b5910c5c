// Tries real connections under random policies, and compares what becomes of each with what `explain` says, and with
// the verdicts that the hosts at its two ends record.
import { Array as Arrays, FastCheck as fc } from "effect"
import { setTimeout as sleep } from "node:timers/promises"
import { dnsmasq, ResolverFiles } from "./dns.js"
import { Docker } from "./docker.js"
import { draft, Lab, org } from "./lab.js"
import { probe } from "./network.js"
import { ipLists, nameLists, names, ports, publishedPorts, worlds } from "./policies.js"

const checkSeconds = 1

/** Four hosts with agents, of which two run containers, and a plain one that also has an address for each name. */
const buildLab = async () => {
  const lab = await Lab.start()
  const hosts = await Promise.all(
    [0, 1, 2, 3, 4].map((index) => lab.host(index < 2 ? ports : [...ports, ...publishedPorts]))
  )
  const plain = hosts[4]
  const sources = hosts.map((host) => ({ from: host, host }))
  const targets = hosts.map((host) => ({ to: host, host, container: undefined, fqdn: undefined }))
  for (const target of targets.slice(0, 2)) {
    const docker = new Docker(target.host)
    target.container = await docker.run(ports)
    // The container's ports are ones that rules name too, so judging by the wrong port would show.
    for (const [index, port] of publishedPorts.entries()) docker.publish(port, target.container, 7000 + index)
    sources.push({ from: target.container, host: target.host })
  }
  const records = []
  for (const [index, fqdn] of names.entries()) {
    const to = { 4: `10.77.0.${100 + index}`, 6: `fd77::${100 + index}` }
    // An address that is not preferred is never the source of the host's own packets.
    plain.ip(`addr add ${to[4]}/24 dev eth0`, `addr add ${to[6]}/64 dev eth0 nodad preferred_lft 0`)
    await plain.order("listen", { addresses: [to[4], to[6]], ports: [...ports, ...publishedPorts] })
    targets.push({ to, host: plain, container: undefined, fqdn })
    records.push(`--host-record=${fqdn},${to[4]},${to[6]},3600`)
  }
  await dnsmasq(lab.bridge, [lab.bridge.address], records)
  const agents = await Promise.all(hosts.slice(0, 4).map((host) => lab.pair(host)))
  const resolvers = new ResolverFiles([lab.bridge.address])
  for (const agent of agents) agent.run({ seconds: checkSeconds, prefix: resolvers.prefix })
  await lab.server.ok("PUT", `${org}/quarantine/settings`, { responders: [hosts[3][4], hosts[3][6]] })

  const everyProbe = sources.flatMap((source) =>
    targets.flatMap(({ to, host, container, fqdn }) =>
      [4, 6].flatMap((family) =>
        [6, 17].flatMap((proto) =>
          [...ports, ...publishedPorts].flatMap((port) => {
            const isPublished = container !== undefined && publishedPorts.includes(port)
            if (source.host === host && (isPublished || source.from !== host)) return []
            const heardBy = isPublished ? container : host
            return { ...source, to, toHost: host, heardBy, fqdn, family, proto, port, isPublished }
          })
        )
      )
    )
  )
  return { lab, hosts, agents, everyProbe }
}

const arbitraryWorlds = async (lab: Lab, agents, seed: number) => {
  const createLists = (bodies, stem) =>
    Promise.all(bodies.map((body, index) => lab.create(`${draft}/ip_lists`, { name: `${stem} ${index}`, ...body })))
  const ranges = fc.sample(ipLists, { seed, numRuns: 4 }).map((ip_ranges) => ({ ip_ranges }))
  return worlds({
    roles: await Promise.all(["one", "two", "three"].map((value) => lab.label("role", value))),
    envs: await Promise.all(["east", "west"].map((value) => lab.label("env", value))),
    lists: [await lab.anyAddress(), ...(await createLists(ranges, "addresses"))],
    namedLists: await createLists(nameLists, "names"),
    allServices: { href: (await lab.server.get(`${draft}/services?name=All%20Services`))[0].href },
    workloads: agents.map(({ href }) => ({ href }))
  })
}

const explain = async (lab: Lab, probes) => {
  // A host and its container have one question.
  const answers = new Map()
  const ask = async (each) => {
    const { host, to, fqdn, family, proto, port } = each
    const question =
      `src_external_ip=${host[family]}&dst_external_ip=${to[family]}&protocol=${proto}&port=${port}` +
      (fqdn ? `&fqdn=${fqdn}` : "")
    if (!answers.has(question)) answers.set(question, lab.server.get(`${org}/analysis/explain?${question}`))
    return { ...each, question, explained: await answers.get(question) }
  }
  const answered = []
  for (const some of Arrays.chunksOf(probes, 16)) answered.push(...(await Promise.all(some.map(ask))))
  return answered
}

/** Each flow and verdict that a host has reported since a time. */
const recordedSince = async (lab: Lab, sinceMillis: number) =>
  new Set(
    (await lab.flows())
      .filter(
        ({ state, timestamp_range }) => state !== "snapshot" && Date.parse(timestamp_range.last_detected) >= sinceMillis
      )
      .map((row) =>
        [row.flow_direction, row.src.ip, row.dst.ip, row.service.proto, row.service.port, row.policy_decision].join(" ")
      )
  )

const verdicts = ["allowed", "potentially_blocked", "blocked"]

/** The verdict that a host must record: none where it reports no such flow, and any under Build, where it has none. */
const verdictDue = ({ enforcement_mode, visibility_level, agent, isQuarantined }, verdict, isForwarded) => {
  const mode = isQuarantined ? "full" : enforcement_mode
  if (visibility_level === "flow_off" || (mode === "idle" && (verdict !== "blocked" || isForwarded))) return "none"
  if (mode === "visibility_only" && !agent.config.log_traffic && verdict !== "blocked") return "any"
  return visibility_level === "flow_drops" && verdict === "allowed" ? "none" : verdict
}

const wrongRecords = async (lab: Lab, sinceMillis: number, due: Map<string, string>) => {
  for (let patience = 15; ; patience--) {
    await sleep(1500 * checkSeconds)
    const recorded = await recordedSince(lab, sinceMillis)
    const wrong = [...due].flatMap(([flow, verdict]) => {
      const found = verdicts.filter((each) => recorded.has(`${flow} ${each}`))
      const shown = found.join(" and ") || "none"
      return verdict === "any" || shown === verdict
        ? []
        : { shown, text: `${flow}: ${verdict} was due, but ${shown} is recorded` }
    })
    if (patience === 0 || wrong.every(({ shown }) => shown !== "none")) return wrong.map(({ text }) => text)
  }
}

export const compareOnTheWire = async ({ seed, rounds, probesEach }) => {
  const { lab, hosts, agents, everyProbe } = await buildLab()
  const tally: Record<string, number> = {}
  const count = (...keys: Array<string | false>) => keys.forEach((key) => key && (tally[key] = (tally[key] ?? 0) + 1))
  const disagreements = { packets: [], records: [] }
  let objects = []
  const arbitrary = await arbitraryWorlds(lab, agents, seed)
  for (const [round, world] of fc.sample(arbitrary, { seed, numRuns: rounds, unbiased: true }).entries()) {
    for (const { href } of objects) await lab.server.ok("DELETE", href)
    const createAll = (kind, bodies) =>
      bodies.map((body, index) => lab.create(`${draft}/${kind}`, { name: `${round}.${index}`, ...body }))
    objects = await Promise.all([
      ...createAll("rule_sets", world.ruleSets),
      ...createAll("enforcement_boundaries", world.boundaries)
    ])
    await lab.server.ok("PUT", `${draft}/firewall_settings`, world.settings)
    await lab.provision()
    // Every third round has a quarantined host, so that even a short run has one.
    const quarantined = round % 3 === 2 ? agents[world.quarantined] : undefined
    for (const [index, agent] of agents.entries()) {
      await agent.update(world.hosts[index])
      const [path, reason] = agent === quarantined ? ["", { reason: "Test" }] : ["/release", {}]
      await lab.server.ok("POST", `${org}/quarantine${path}`, { workloads: [{ href: agent.href }], ...reason })
    }
    await Promise.all(agents.map((agent) => agent.inStep()))
    // Neighbours must be found again, through this policy.
    for (const host of hosts) host.ip("neighbour flush dev eth0")

    // A program that cannot look a name up does not connect to it.
    const resolved = await Promise.all(
      hosts.map((host) => host.order("lookUp", { resolver: lab.bridge.address, names }))
    )
    // An idle host tracks nothing, so it lets a quarantined one answer DHCP only to port 67, which no probe comes from.
    const isUnanswerable = ({ host, toHost, proto, port }) =>
      toHost === quarantined?.host &&
      proto === 17 &&
      port === 68 &&
      world.hosts[hosts.indexOf(host)]?.enforcement_mode === "idle"
    const possible = everyProbe.filter(
      (each) => (each.fqdn === undefined || resolved[hosts.indexOf(each.host)]) && !isUnanswerable(each)
    )
    const size = Math.min(probesEach, possible.length)
    const [chosen] = fc.sample(fc.shuffledSubarray(possible, { minLength: size, maxLength: size }), {
      seed: seed + round,
      numRuns: 1
    })
    const probes = []
    const due = new Map<string, string>()
    for (const { explained, question, ...each } of await explain(lab, chosen)) {
      const { from, host, to, toHost, family, proto, port, isPublished } = each
      const { policy_decision: decision, outbound, inbound } = explained
      probes.push({
        ...each,
        question: `${question}${from === host ? "" : " from a container"}`,
        decision,
        shouldPass: decision !== "blocked"
      })
      const ends = [
        ["outbound", host, outbound, from !== host],
        ...(outbound.verdict === "blocked" ? [] : [["inbound", toHost, inbound, isPublished]])
      ]
      for (const [direction, end, { verdict }, isForwarded] of host === toHost ? [] : ends) {
        const index = hosts.indexOf(end)
        if (index === agents.length) continue
        const flow = [direction, host[family], to[family], proto, port].join(" ")
        const expected = verdictDue(
          { ...world.hosts[index], isQuarantined: agents[index] === quarantined },
          verdict,
          isForwarded
        )
        // A host and its container share a flow, which an idle host records only for itself.
        if (expected !== "none" || !due.has(flow)) due.set(flow, expected)
        count(verdicts.includes(expected) && `recorded ${expected}`)
      }
    }

    // The server keeps whole seconds.
    const sinceMillis = Math.floor(Date.now() / 1000) * 1000
    const outcomes = await probe(probes)
    const found = {
      packets: probes.flatMap(({ question, decision, shouldPass }, index) =>
        (shouldPass ? ["passed"] : ["silence", "refused"]).includes(outcomes[index])
          ? []
          : `${question}: ${decision}, but ${outcomes[index]}`
      ),
      records: await wrongRecords(lab, sinceMillis, due)
    }
    for (const [kind, texts] of Object.entries(found))
      disagreements[kind].push(...texts.map((text) => `Round ${round}: ${text}`))
    if (found.packets.length + found.records.length > 0) console.error(`Round ${round}: ${JSON.stringify(world)}`)
    for (const [
      index,
      { from, host, toHost, fqdn, family, proto, decision, shouldPass, isPublished }
    ] of probes.entries()) {
      count("all", decision, outcomes[index], `IPv${family} ${proto} ${shouldPass}`)
      count(
        isPublished && `published ${shouldPass}`,
        from !== host && `container ${shouldPass}`,
        !!fqdn && `named ${shouldPass}`
      )
      count([host, toHost].includes(quarantined?.host) && "quarantined")
    }
  }
  return { tally, disagreements, healths: await Promise.all(agents.map((agent) => agent.health())) }
}
