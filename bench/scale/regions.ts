// What a member's agents cost the leader. Half of the estate's agents report to each of two regions. The operators of
// the mixed load work at the leader throughout, first alone, then beside one half, and then beside the other.
import { execFile } from "node:child_process"
import { copyFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { Array as Arr } from "effect"
import { freePort } from "../../test-support/port.js"
import { postgresBinaries, PostgresServer } from "../../test-support/PostgresServer.js"
import type { Benchmark } from "../measure.js"
import { Clients } from "./Clients.js"
import { copyOfEstate, type Credentials, emptyFolder, rosterOf } from "./estate.js"
import { heartbeat, startAgents, startOperators, startWaiting } from "./load.js"
import { builtCommand, type Server, startRegion } from "./servers.js"

const firebreak = (...args: ReadonlyArray<string>): Promise<unknown> =>
  promisify(execFile)(process.execPath, [fileURLToPath(builtCommand), ...args])

const flagsOf = (folder: string, database: PostgresServer, url: URL): Array<string> =>
  Object.entries({
    "--data-dir": folder,
    "--database": database.url,
    "--region-database": join(folder, "region.db"),
    "--public-url": url.origin
  }).flat()

/** The CPU time in microseconds that each of some calls takes a server. */
const costOfEach = async (
  server: Server,
  agents: ReadonlyArray<Credentials>,
  call: (as: Credentials) => Promise<unknown>
): Promise<number> => {
  const before = await server.process.ask("cpuMicroseconds")
  for (const batch of Arr.chunksOf(agents, 50)) await Promise.all(batch.map(call))
  return ((await server.process.ask("cpuMicroseconds")) - before) / agents.length
}

export const regions: Benchmark = async ({ workloads: size, keep, seconds }) => {
  if (postgresBinaries === undefined) throw new Error("This benchmark needs PostgreSQL")
  const [leaderFolder, memberFolder] = [await copyOfEstate(size, keep), emptyFolder()]
  const roster = rosterOf(leaderFolder)
  const [leaderUrl, memberUrl] = [
    new URL(`https://127.0.0.1:${await freePort()}`),
    new URL(`https://127.0.0.2:${await freePort()}`)
  ]
  const primary = await PostgresServer.create()
  const databases = [primary]
  try {
    const backup = join(leaderFolder, "estate.backup")
    await firebreak("backup", backup, "--data-dir", leaderFolder)
    await firebreak("restore", backup, "--database", primary.url)
    const trusted = (): string => readFileSync(join(leaderFolder, "certificate.pem"), "utf8")
    const leader = await startRegion(leaderUrl, flagsOf(leaderFolder, primary, leaderUrl), trusted)
    const standby = await primary.createStandby()
    databases.push(standby)
    copyFileSync(join(leaderFolder, "secret.key"), join(memberFolder, "secret.key"))
    await firebreak("supercluster", "join", ...flagsOf(memberFolder, standby, memberUrl))
    const member = await startRegion(memberUrl, flagsOf(memberFolder, standby, memberUrl), trusted)

    const [own, foreign] = Arr.splitAt(roster.agents, roster.agents.length / 2)
    const [atLeader, atMember] = [new Clients(leader), new Clients(member)]
    // The first heartbeat makes an agent its region's.
    await costOfEach(leader, own, (as) => heartbeat(atLeader, as))
    await costOfEach(member, foreign, (as) => heartbeat(atMember, as))

    const walBytes = async (): Promise<number> => Number(await primary.query("select pg_current_wal_lsn() - '0/0'"))
    let steps = 0
    const errors: Array<unknown> = []
    const measure = async (
      phaseSeconds: number,
      server: Server,
      agents: ReadonlyArray<Credentials>,
      { hasOperators = true } = {}
    ) => {
      const [operators, hosts] = [new Clients(leader), new Clients(server)]
      await startWaiting(hosts, agents)
      const read = async () => ({
        leader: (await leader.process.ask("cpuMicroseconds")) + primary.cpuMicroseconds(),
        member: await member.process.ask("cpuMicroseconds"),
        walBytes: await walBytes()
      })
      const before = await read()
      if (hasOperators) startOperators(operators, roster, (steps += 300))
      if (agents.length > 0) startAgents(hosts, agents, phaseSeconds)
      // The operators stop short of another provision, and the member is given time to pass its last batch on.
      await sleep(1000 * (phaseSeconds - 1))
      await Promise.all([operators.stopWork(), hosts.stopWork()])
      await sleep(3000)
      const after = await read()
      hosts.stopWaiting()
      errors.push(...operators.errors, ...hosts.errors)
      return (figure: keyof typeof before): number => after[figure] - before[figure]
    }
    const phaseSeconds = 60 * Math.max(1, Math.floor(seconds / 180))
    // This fills the caches.
    await measure(41, leader, own.slice(0, 100))
    const alone = await measure(phaseSeconds, leader, [])
    const withOwn = await measure(phaseSeconds, leader, own)
    const withForeign = await measure(phaseSeconds, member, foreign)
    // The member shares the leader's cores here, which slows the operators' work too. This shows how much is the agents' own.
    const undisturbed = await measure(phaseSeconds, member, foreign, { hasOperators: false })

    const some = foreign.slice(0, 2000)
    const policyMicros = await costOfEach(member, some, (as) => atMember.fetchPolicy(as))
    const walBefore = await walBytes()
    const heartbeatMicros = await costOfEach(member, some, (as) => heartbeat(atMember, as))
    await sleep(3000)
    const walOfEach = ((await walBytes()) - walBefore) / some.length
    const waitMicros = await costOfEach(member, some, (as) =>
      member.call("/agent/v1/policy", { as, headers: { "if-none-match": atMember.held.get(as) ?? "" } })
    )
    await Promise.all([leader.process.stop(), member.process.stop()])
    for (const error of errors.slice(0, 3)) console.error(error)

    const [ofOwn, ofForeign] = [withOwn("leader") - alone("leader"), withForeign("leader") - alone("leader")]
    return [
      { name: "Agents in each region", value: own.length, unit: "" },
      { name: "The leader's CPU time under the operators alone", value: alone("leader") / 1e6, unit: "s" },
      { name: "  more with its own agents", value: ofOwn / 1e6, unit: "s" },
      { name: "  more with the member's", value: ofForeign / 1e6, unit: "s" },
      { name: "  against its own", value: ofForeign / ofOwn, unit: "×", atMost: 0.1 },
      {
        name: "All its CPU time with the member's agents and no operators",
        value: undisturbed("leader") / 1e6,
        unit: "s"
      },
      { name: "The member's CPU time for following the operators", value: alone("member") / 1e6, unit: "s" },
      { name: "Replicated for the operators' changes", value: alone("walBytes") / 2 ** 20, unit: "MiB" },
      { name: "Replicated for each heartbeat that reports a new policy", value: walOfEach, unit: "bytes" },
      { name: "A heartbeat, on the member", value: heartbeatMicros / 1000, unit: "ms" },
      { name: "A wait for policy that ends with no change", value: waitMicros / 1000, unit: "ms" },
      { name: "A whole policy", value: policyMicros / 1000, unit: "ms" },
      { name: "Errors", value: errors.length, unit: "", atMost: 0 }
    ]
  } finally {
    await Promise.all(databases.map((database) => database.destroy()))
  }
}
