import { hourMillis } from "../../base/runtime/time.js"
import { type Branded, type IdSchema, OrgId, partId, Uuid } from "../../base/schema/ids.js"
import type { StoredJob } from "../../base/storage/JobStore.js"
import type { LabelId } from "../../records/labels.js"
import type { Caller } from "../access/Caller.js"
import type { Role } from "../access/roles.js"

export const jobLimits = {
  /** How many jobs of one kind run at once, on all the servers of a store together. */
  concurrency: 2,
  /** The unfinished jobs of one kind in one org. */
  queued: 1000,
  /** The jobs of one kind that one requester has, finished or not. */
  kept: 10_000,
  inputCharacters: 4 * 2 ** 20,
  runMinutes: 30,
  /** A job that has lost this many servers may be what ends them. */
  attempts: 10,
  keptHours: 24
} as const

export const JobId: IdSchema<JobId> = partId("job", Uuid)
export type JobId = Branded<string, "job">

export type JobStatus = "pending" | "running" | "cancelling" | "cancelled" | "done" | "failed"

/** A role with its scope as it then was: for each entry, the labels that the entry stood for. */
export interface HeldRole {
  readonly role: Role
  readonly labels: ReadonlyArray<ReadonlyArray<LabelId>>
}

/** Work that outlives its request, and the server that took it. `I` and `O` must survive JSON. */
export interface Job<I, O> {
  readonly id: string
  readonly orgId: OrgId
  /** The job runs with the permissions that its requester had when asking. */
  readonly caller: Caller
  /** The requester's roles in the org when asking. A job that was stored without them has only the caller's grants. */
  readonly heldRoles?: ReadonlyArray<HeldRole>
  readonly input: I
  readonly status: JobStatus
  readonly createdAt: string
  readonly updatedAt: string
  readonly endedAt: string | null
  readonly attempts: number
  /** The slot in which the job runs or ran, and the fence of that slot's lease. */
  readonly run: string | null
  /** How many parts the result has, once the job is done. */
  readonly parts: number
  readonly outcome: O | null
  readonly failure: string | null
}

/** All the credentials of one user are one requester. */
export const requesterOf = ({ type, id }: Caller): string => `${type}/${id}`

export const storedForm = <I, O>(kind: string, { id, orgId, run, ...job }: Job<I, O>): StoredJob => ({
  id,
  orgId,
  kind,
  owner: requesterOf(job.caller),
  createdMillis: Date.parse(job.createdAt),
  expiresMillis: job.endedAt === null ? null : Date.parse(job.endedAt) + jobLimits.keptHours * hourMillis,
  run,
  body: JSON.stringify(job)
})

export const jobOf = <I, O>({ id, orgId, run, body }: StoredJob): Job<I, O> => ({
  ...JSON.parse(body),
  id,
  orgId: OrgId.make(orgId),
  run
})
