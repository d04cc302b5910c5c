import { firstOrg as org } from "@firebreak/core"
import { RequestFailed } from "@firebreak/http"
import { Effect, FastCheck as fc } from "effect"
import { describe, expect, it, vi } from "vitest"
import { createDouble } from "../../src/index.js"
import { arbitraries, follows, models, searchSettings, sequences, simulate } from "../../src/properties/index.js"

// A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run testing/test/properties
const { seed, effort } = searchSettings()

const isRefusal = (error) => (error instanceof RequestFailed ? error.status < 500 : error._tag !== undefined)

/** Holds a model against forks of one double. `drive` gives the calls and the observation for each fork. */
const check = async (model, { estate, prepare = async () => {}, runs = 12, length = 20 }, drive) => {
  const double = await createDouble({ estate })
  const prepared = await prepare(double)
  const snapshot = await double.snapshot()
  await double.close()
  const shown = new Set()
  const start = async () => {
    const fork = await snapshot.fork()
    const { observe, ...calls } = await drive(fork, prepared)
    const all = { waitMinutes: (minutes) => fork.advance(`${minutes} minutes`), ...calls }
    return {
      perform: (command) => {
        const [name, value] = typeof command === "string" ? [command] : Object.entries(command)[0]
        return all[name](value).then(
          () => true,
          (error) => (isRefusal(error) ? false : Promise.reject(error))
        )
      },
      observe: async () => {
        const seen = await observe()
        shown.add(seen)
        return seen
      },
      close: fork.close
    }
  }
  await fc.assert(follows(model, start, sequences(model, length)), { seed, numRuns: runs * effort, unbiased: true })
  return [...shown].sort()
}

const paired = { workloads: { db: { address: "10.0.0.1", agent: true, mode: "full" } } }

describe("the engine follows the model", { timeout: 120_000 * effort }, () => {
  it("of a workload's lifecycle", async () => {
    const estate = { workloads: { db: {} } }
    const shown = await check(models.lifecycle, { estate, runs: 20 }, ({ engine: { agents, workloads }, ids }) => {
      const id = ids.workload("db")
      return {
        pair: () => agents.attach(org, id),
        suspend: () => workloads.update(org, id, { agentStatus: "suspended" }),
        unsuspend: () => workloads.update(org, id, { agentStatus: "active" }),
        unpair: async () => {
          const [{ error }] = await agents.unpair(org, { workloads: [id], firewallRestore: "saved" })
          if (error) throw error
        },
        delete: () => workloads.delete(org, id),
        observe: async () => {
          const { deletedAt, agent, formerAgent } = await workloads.get(org, id)
          if (agent) return agent.status === "active" ? "managed" : "suspended"
          return deletedAt ? "deleted" : formerAgent ? "unpaired" : "unmanaged"
        }
      }
    })
    expect(shown).toEqual(["deleted", "managed", "suspended", "unmanaged", "unpaired"])
  })

  it("of an agent's contact", async () => {
    const prepare = async ({ advance, fleet }) => {
      await advance("1 minutes")
      await fleet.sync()
      fleet.agent("db").fallSilent()
    }
    const shown = await check(models.contact, { estate: paired, prepare, length: 10 }, ({ engine, fleet, ids }) => {
      const agent = fleet.agent("db")
      return {
        heartbeat: () => agent.heartbeat().then(() => agent.fallSilent()),
        goodbye: () => agent.goodbye(),
        observe: async () => {
          const { online, agent } = await engine.workloads.get(org, ids.workload("db"))
          return online ? ({ goodbye: "leaving", silence: "late" }[agent.absence?.reason] ?? "online") : "offline"
        }
      }
    })
    expect(shown).toEqual(["late", "leaving", "offline", "online"])
  })

  it("of a pairing key", async () => {
    const prepare = async ({ engine: { pairingProfiles } }) => {
      const { id } = await pairingProfiles.create(org, { name: "Few", allowedUsesPerKey: 3, keyLifespan: 180 })
      return { id, ...(await pairingProfiles.createKey(org, id)) }
    }
    const model = models.pairingKey({ uses: 3, lifespanMinutes: 3 })
    const shown = await check(model, { prepare, length: 12 }, ({ engine, fleet }, { id, activationCode }) => ({
      pair: () => fleet.pair({ hostname: `host-${fleet.agents.length}`, address: "10.0.0.1", activationCode }),
      enable: () => engine.pairingProfiles.update(org, id, { enabled: true }),
      disable: () => engine.pairingProfiles.update(org, id, { enabled: false }),
      revoke: () => engine.pairingProfiles.revokeKeys(org, id),
      observe: async () => (await engine.workloads.list(org)).total
    }))
    expect(shown).toEqual([0, 1, 2, 3])
  })

  it("of static policy", async () => {
    const estate = {
      ...paired,
      services: { Shop: "tcp/80" },
      ruleSets: { Shop: { rules: [{ from: "ipList:any", to: "all", services: "Shop" }] } }
    }
    const prepare = async ({ engine }) => {
      await engine.firewall.update(org, { staticPolicyScopes: [[]] })
      await engine.provisioning.provision(org)
    }
    const shown = await check(models.staticPolicy, { estate, prepare, length: 12 }, ({ engine, fleet, ids }) => ({
      apply: () => engine.agents.applyPolicy(org, [ids.workload("db")]),
      sync: () => fleet.sync(),
      provisionPort: async (port) => {
        await engine.services.update(org, ids.service("Shop"), { servicePorts: [{ proto: 6, port }] })
        await engine.provisioning.provision(org)
      },
      observe: async () => (await engine.workloads.get(org, ids.workload("db"))).agent.syncState
    }))
    expect(shown).toEqual(["applied", "staged", "syncing"])
  })

  it("of a lockout", async () => {
    const shown = await check(models.lockout, { length: 25 }, ({ engine: { logins, users }, owner }) => ({
      login: () => logins.authenticate({ username: owner.username, password: owner.password }),
      guess: () =>
        expect(logins.authenticate({ username: owner.username, password: "wrong" })).rejects.toThrow("wrong"),
      unlock: () => users.update(org, 1, { locked: false }),
      observe: async () => (await users.get(org, 1)).locked
    }))
    expect(shown).toEqual([false, true])
  })

  it("of a background query", async () => {
    const shown = await check(models.job, { runs: 16, length: 6 }, async ({ engine, faults, advance }) => {
      const queries = engine.trafficQueries
      faults.add({ type: "job_pending" })
      const { id } = await queries.submit(org, {})
      return {
        run: async () => faults.clear(),
        cancel: () => queries.cancel(org, id),
        download: () => queries.download(org, id),
        delete: () => queries.delete(org, id),
        observe: async () => {
          await advance("1 minutes")
          return (await queries.list(org))[0]?.status ?? "gone"
        }
      }
    })
    expect(shown).toEqual(["cancelled", "done", "gone", "pending"])
  })
})

describe("a subject that departs from its model", () => {
  it("is reported with the shortest sequence that shows it", async () => {
    const unpairsWhileSuspended = async () => {
      let state = models.lifecycle.initial
      return {
        perform: async (command) => {
          const isWrong = state === "suspended" && command === "unpair"
          const next = isWrong ? "unpaired" : models.lifecycle.step(state, command)
          state = next ?? state
          return next !== null
        },
        observe: async () => state
      }
    }
    const result = await fc.check(follows(models.lifecycle, unpairsWhileSuspended), { seed: 1 })
    expect(result.counterexample).toEqual([["pair", "suspend", "unpair"]])
    expect(result.errorInstance.message).toMatch(/^'unpair' in the state 'suspended' should give { accepted: false/)
  })
})

describe("the arbitraries", { timeout: 120_000 * effort }, () => {
  it("give estates, flows and policies that load", async () => {
    const { estate, flow, policy } = arbitraries
    const loads = fc.asyncProperty(estate, fc.array(flow, { minLength: 5 }), policy, async (estate, flows, policy) => {
      const double = await createDouble({ estate: { ...estate, flows } })
      try {
        await double.load(policy)
        expect((await double.engine.provisioning.version(org, "active")).id).toBe(3)
      } finally {
        await double.close()
      }
    })
    await fc.assert(loads, { seed, numRuns: 6 * effort, endOnFailure: true })
  })

  it.each(["seven", "0", "1.5"])("refuse an effort of %s", (text) => {
    vi.stubEnv("FIREBREAK_EFFORT", text)
    expect(searchSettings).toThrow(`FIREBREAK_EFFORT must be a whole number from 1 to 999999999, but is "${text}"`)
    vi.unstubAllEnvs()
  })
})

describe("the simulation", { timeout: 600_000 * effort }, () => {
  it("finds the whole system true to its model", async () => {
    const counts = await simulate({ seed, runs: 4 * effort })
    // A few runs of another seed need not come upon everything.
    if (seed !== 1) return
    const bothWays = ["write", "delete", "provision", "revert", "restore", "unpair", "suspend"]
    const wanted = [
      ...bothWays.flatMap((command) => [`${command} accepted`, `${command} refused`]),
      ...["commit_failed", "commit_in_doubt", "reply_lost"].map((fault) => `${fault} failed`),
      ...["commit_unconfirmed", "changes_lost", "restart", "wait"].map((hidden) => `${hidden} accepted`),
      ...["online", "late", "leaving", "offline", "unpaired"].map((state) => `host ${state}`),
      ...["quarantine", "release"].map((type) => `${type} accepted`),
      ...["allowed", "potentially_blocked", "blocked", "null"].map((verdict) => `verdict ${verdict}`)
    ]
    expect(wanted.filter((what) => !(what in counts))).toEqual([])
  })

  it("shrinks a failure and prints its seed", async () => {
    const vouchesForAnyCommit = (catalog) => ({ ...catalog, contains: () => Effect.succeed(true) })
    const failure = await simulate({ seed: 3, catalog: vouchesForAnyCommit }).catch((error) => error)
    expect(failure.message).toMatch(/^The simulation failed with FIREBREAK_SEED=3\./)
    expect(failure.actions).toMatchObject([{ fault: "commit_failed" }])
  })

  it("refuses to pass without a run", async () => {
    await expect(simulate({ runs: 0 })).rejects.toThrow("runs is not valid")
  })
})
