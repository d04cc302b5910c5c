import { type EngineError, ServerIdentity } from "@firebreak/core"
import { CurrentRegion, joinSupercluster, type OwnRegion, promoteRegion, removeRegion } from "@firebreak/core/internal"
import { pgPromote, pgRecovery } from "@firebreak/storage-pg"
import { Console, Effect } from "effect"
import { type Command, defineCommand, type Outcome } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { optional, origin, toggle } from "../command/Flag.js"
import { asHost } from "../database/asHost.js"
import { databaseFlags } from "../database/Location.js"
import { secretKeyFlags } from "../login/keyFile.js"
import { identityOf } from "../serve/addresses.js"
import { Regional, type RegionFlags, regionFlags, storageOfRegion } from "./storage.js"

const flags = {
  ...databaseFlags,
  ...regionFlags,
  ...secretKeyFlags,
  publicUrl: optional(
    origin,
    "Where agents and the other regions reach this region's servers. Its host is the region's name"
  )
}

const inRegion = (given: RegionFlags, work: (region: OwnRegion) => Outcome<Regional>): Outcome =>
  Effect.flatMap(CurrentRegion, (region) =>
    region === null ? Effect.dieMessage("The storage has no region") : work(region)
  ).pipe(Effect.provide(storageOfRegion(given)))

export const joinCommand: Command = defineCommand({
  details: [
    "Run it in the new region, with the flags that its servers will have. --database must be a streaming standby of",
    "the leader's policy database, and the secret key the leader's. It can be run again."
  ].join("\n"),
  flags,
  run: (given) =>
    inRegion(given, (region) =>
      Effect.gen(function* () {
        if (!(yield* pgRecovery((yield* Regional).policyDatabase)).isStandby) {
          return yield* new Failure({
            message: "--database must be a streaming standby of the leader's policy database"
          })
        }
        const identity = yield* identityOf(new URL(region.parts.url))
        const leader = yield* Effect.provideService(joinSupercluster(region), ServerIdentity, identity)
        yield* Console.log(`${region.name} is a member of the supercluster that ${leader} leads.`)
        yield* Console.log("Start its servers with the same flags.")
      }).pipe(Effect.mapError(withCause))
    )
})

/** An operator is told why a region did not respond, which a caller of the API is not. */
const withCause = (error: EngineError | Failure): Failure =>
  new Failure({ message: error.message + (typeof error.cause === "string" ? `. ${error.cause}` : "") })

const stillStreaming =
  "The standby still receives from a primary, which would go on without this region. " +
  "Stop the leader's servers and its database. If they are gone, PostgreSQL notices within a minute"

export const promoteCommand: Command = defineCommand({
  details: [
    "Run it in the region, with the flags of its servers, which keep running. It refuses while the leader answers, or if",
    "another member has writes that this one lacks. It promotes the standby, unless you have. What the former leader had",
    "not replicated is lost."
  ].join("\n"),
  flags: {
    ...flags,
    force: toggle("Go on without a majority of the regions. First make sure that no server of the others is running"),
    dryRun: toggle("Make the checks, and change nothing")
  },
  run: ({ force, dryRun, ...given }) =>
    inRegion(given, (region) =>
      Effect.gen(function* () {
        const { policyDatabase } = yield* Regional
        const checkDatabase = Effect.flatMap(pgRecovery(policyDatabase), ({ isStandby, isReceiving, mayPromote }) => {
          if (isReceiving) return new Failure({ message: stillStreaming })
          const lack = "The database's user may not promote it. Promote the standby yourself, and run this again"
          return isStandby && !mayPromote ? new Failure({ message: lack }) : Effect.void
        })
        const { formerLeader, silent, lagSeconds } = yield* promoteRegion<EngineError | Failure>(region, {
          force,
          dryRun,
          checkDatabase,
          promoteDatabase: pgPromote(policyDatabase)
        })
        const lines = [`${region.name} ${dryRun ? "can take" : "has taken"} the lead.`]
        if (silent.length > 0) lines.push(`These did not respond: ${silent.join(", ")}.`)
        if (formerLeader !== region.name) {
          const since = lagSeconds === null ? "" : ` in the last ${lagSeconds} s`
          lines.push(`What ${formerLeader} wrote${since} may be missing, if it was not replicated.`)
          if (!dryRun)
            lines.push("Have the other regions' standbys follow this database, if they do not by themselves.")
        }
        yield* Console.log(lines.join("\n"))
      })
    )
})

export const removeCommand: Command = defineCommand({
  details: [
    "Run it on the leader's policy database, once the region's agents have moved and its servers are stopped. The flows",
    "that it recorded are no longer searched. Removing the last region makes the database a standalone server's."
  ].join("\n"),
  flags: { ...databaseFlags, force: toggle("Remove it although it has agents") },
  run: (given, { operand }) =>
    Effect.zipRight(removeRegion(operand, given), Console.log(`Removed the region ${operand}.`)).pipe(asHost(given))
})
