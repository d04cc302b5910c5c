import { constants, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import {
  type BulkResult,
  createEngine,
  type Engine,
  firstOrg,
  limits,
  onBehalfOf,
  systemCaller,
  type WorkloadId
} from "@firebreak/core"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { buildEstateOn, type Estate, generateEstate } from "@firebreak/testing"
import { Array as Arr, Effect, Either, Record, Runtime, Schema } from "effect"
import { pair, type Pairing, PairingRequest } from "../../packages/core/src/inventory/pairing/pair.js"
import { Store } from "../../packages/core/src/store/catalog/Store.js"

export interface Credentials {
  readonly authUsername: string
  readonly secret: string
}

/** What clients and agents know of an estate. The external reference of each workload is `referenceOf` its index. */
export interface Roster {
  readonly workloads: ReadonlyArray<WorkloadId>
  readonly agents: ReadonlyArray<Credentials & { readonly workload: WorkloadId }>
}

export const apiKey: Credentials = { authUsername: "api_0123456789abcdef", secret: "0123456789abcdef".repeat(4) }

export const referenceOf = (index: number): string => `ci-${index}`

export const rosterOf = (folder: string): Roster => JSON.parse(readFileSync(join(folder, "roster.json"), "utf8"))

export const engineOn = (folder: string): Promise<Engine> =>
  createEngine({
    storage: sqliteStorage({ filename: join(folder, "firebreak.db") }),
    firstOrg: { name: "Bench", owner: { username: "owner@example.com", apiKey } }
  })

export const idsOf = <I>(results: ReadonlyArray<BulkResult<I>>): Array<I> =>
  results.map((result) => {
    if (result.error !== undefined) throw result.error
    return result.id
  })

/** Each application also opens two risky ports to its own hosts, so that no two have the same ransomware score. */
const withRiskyRules = (estate: Estate): Estate => ({
  ...estate,
  ruleSets: {
    ...Record.map(estate.ruleSets ?? {}, (ruleSet) => ({
      ...ruleSet,
      rules: ruleSet.rules && [...ruleSet.rules, { from: { role: "api" }, to: "all", services: ["tcp/22", "tcp/445"] }]
    })),
    Administration: { rules: [{ from: ["ipList:Offices", { env: "prod" }], to: "all", services: "tcp/22" }] }
  }
})

const parsePairing = Schema.decodeSync(PairingRequest)

/** Pairs hosts as the agent protocol does, but in one transaction, which is several times as quick. */
const pairAll = (engine: Engine, hosts: ReadonlyArray<typeof PairingRequest.Encoded>): Promise<Array<Pairing>> =>
  Effect.flatMap(Store, ({ unchecked }) =>
    unchecked.write(firstOrg, (tx) => Either.all(hosts.map((host) => pair(tx, parsePairing(host), "localhost"))))
  ).pipe(onBehalfOf(systemCaller), Runtime.runPromise(engine.runtime))

/** An application has 900 workloads in 36 label sets. */
export const estateOf = (size: number): Estate => {
  const shape = { workloads: size, rules: Math.round(size * 0.08), apps: Math.ceil(size / 900), managed: 1 }
  return withRiskyRules(generateEstate({ seed: 1, ...shape }))
}

/** Every fifth workload pairs an agent, as a real host would. */
const build = async (folder: string, size: number): Promise<void> => {
  const { workloads: specs = {}, ...policy } = estateOf(size)
  const engine = await engineOn(folder)
  const ids = await buildEstateOn(engine, policy)
  const hosts = Object.entries(specs).map(([hostname, { labels = {}, address = [], os, mode }], index) => ({
    facts: {
      hostname,
      osId: os ?? "ubuntu-x86_64-jammy",
      enforcementMode: mode ?? "full",
      interfaces: Arr.ensure(address).map((text, number) => ({ name: `eth${number}`, address: text }))
    },
    name: hostname,
    labels: Object.entries(labels).map(([key, value]) => ids.label(`${key}=${value}`)),
    externalDataSet: "cmdb",
    externalDataReference: referenceOf(index)
  }))

  const workloads: Array<WorkloadId> = []
  for (const batch of Arr.chunksOf(hosts, limits.bulkItems)) {
    const inputs = batch.map(({ facts, ...fields }) => ({ ...facts, ...fields }))
    workloads.push(...idsOf(await engine.workloads.bulkCreate(firstOrg, inputs)))
  }
  const unlocked = { roleLabelLock: false, appLabelLock: false, envLabelLock: false, locLabelLock: false }
  const profile = await engine.pairingProfiles.create(firstOrg, { enforcementModeLock: false, ...unlocked })
  const { activationCode } = await engine.pairingProfiles.createKey(firstOrg, profile.id)
  const agents: Array<Pairing> = []
  const paired = hosts.filter((_, index) => index % 5 === 0).map(({ facts }) => ({ activationCode, ...facts }))
  for (const batch of Arr.chunksOf(paired, limits.bulkItems)) agents.push(...(await pairAll(engine, batch)))
  if (agents.some(({ workload }, index) => workload !== workloads[5 * index])) {
    throw new Error("An agent did not take over its workload, so it has none of the labels that give it a policy")
  }
  await engine.close()
  writeFileSync(join(folder, "roster.json"), JSON.stringify({ workloads, agents } satisfies Roster))
}

let scratch: string | undefined

const scratchFolder = (): string => {
  if (scratch !== undefined) return scratch
  const folder = mkdtempSync(join(tmpdir(), "firebreak-bench-"))
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }))
  return (scratch = folder)
}

/** An empty folder that is removed when the run ends. */
export const emptyFolder = (): string => mkdtempSync(join(scratchFolder(), "data-"))

/** A copy of a data folder that `make` fills. Each is made once, in `keep` if that is given. */
export const copyOf = async (
  name: string,
  make: (folder: string) => Promise<void>,
  keep: string = scratchFolder()
): Promise<string> => {
  const original = join(keep, name)
  if (!existsSync(join(original, "roster.json"))) {
    rmSync(original, { recursive: true, force: true })
    mkdirSync(original, { recursive: true })
    await make(original)
  }
  const copy = emptyFolder()
  cpSync(original, copy, { recursive: true, mode: constants.COPYFILE_FICLONE })
  return copy
}

/** A data folder that holds an estate of this many workloads. */
export const copyOfEstate = (size: number, keep?: string): Promise<string> =>
  copyOf(`estate-${size}`, (folder) => build(folder, size), keep)
