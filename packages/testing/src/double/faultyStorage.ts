import { StorageError } from "@firebreak/core"
import { Catalog, JobStore, type Storage, type StoredJob } from "@firebreak/core/ports"
import { Clock, Context, Effect, Either, Layer } from "effect"
import { millisOf } from "../input.js"
import type { Fault, FaultScript } from "./faults.js"

const faultyCatalog = (catalog: Catalog["Type"], script: FaultScript): Catalog["Type"] => ({
  ...catalog,
  transact: (since, decide) =>
    Effect.suspend(() => {
      let fault: Fault | undefined
      // A write that is refused, or that changes nothing, commits nothing and so is no occasion.
      const attempt = catalog.transact(since, (changes) =>
        Either.map(decide(changes), (commit) => {
          fault = commit === null ? undefined : script.take(["commit_failed", "commit_unconfirmed"])
          return fault?.type === "commit_failed" ? null : commit
        })
      )
      return Effect.flatMap(attempt, () =>
        fault ? new StorageError({ message: "The commit failed, as the test scripted" }) : Effect.void
      )
    })
})

const statusOf = (job: StoredJob): string => JSON.parse(job.body).status

const asFailed = (job: StoredJob): StoredJob => {
  const ending = { status: "failed", failure: "The job failed, as the test scripted", parts: 0, outcome: null }
  return { ...job, run: null, body: JSON.stringify({ ...JSON.parse(job.body), ...ending }) }
}

const faultyJobs = (jobs: JobStore["Type"], script: FaultScript): JobStore["Type"] => {
  const doomed = new Set<string>()
  const isHeld = (job: StoredJob, nowMillis: number): boolean =>
    nowMillis < (script.heldJobs.get(job.id) ?? 0) && statusOf(job) === "pending"
  return {
    ...jobs,
    put: (job) =>
      Effect.flatMap(Clock.currentTimeMillis, (nowMillis) => {
        const fault = script.take(["job_failed", "job_pending"])
        if (fault?.type === "job_failed") doomed.add(job.id)
        else if (fault) script.heldJobs.set(job.id, nowMillis + (fault.delay ? millisOf(fault.delay) : Infinity))
        return jobs.put(job)
      }),
    // Only runners list the jobs of all orgs, so a held job is hidden from them and from nobody else.
    list: (selection, limit) =>
      selection.orgId !== undefined || script.heldJobs.size === 0
        ? jobs.list(selection, limit)
        : Effect.zipWith(jobs.list(selection, Infinity), Clock.currentTimeMillis, (all, nowMillis) =>
            all.filter((job) => !isHeld(job, nowMillis)).slice(0, limit)
          ),
    update: (id, change, lease) => {
      const changeOrFail = (job: StoredJob): StoredJob | null => {
        const next = change(job)
        return next !== null && statusOf(next) === "done" && doomed.delete(id) ? asFailed(next) : next
      }
      return jobs.update(id, changeOrFail, lease)
    }
  }
}

/** The storage, with the script's faults of commits and jobs. */
export const faultyStorage = <E>(storage: Layer.Layer<Storage, E>, script: FaultScript): Layer.Layer<Storage, E> =>
  Layer.map(storage, (ports) =>
    ports.pipe(
      Context.add(Catalog, faultyCatalog(Context.get(ports, Catalog), script)),
      Context.add(JobStore, faultyJobs(Context.get(ports, JobStore), script))
    )
  )
