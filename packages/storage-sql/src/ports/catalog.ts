import { LeaseLost, type StorageError } from "@firebreak/core"
import {
  type ArchivedRecord,
  type Catalog,
  type Changes,
  type Commit,
  type EncodedRecord,
  type Head,
  origin,
  rememberedCommits
} from "@firebreak/core/ports"
import { Array as Arr, Effect, Iterable, Stream } from "effect"
import type { Row } from "../database/columns.js"
import type { Database, Session } from "../database/Database.js"
import { amongTexts, scan, upsert } from "../database/table.js"
import * as tables from "../schema/tables.js"
import { appendEvents } from "./eventLog.js"
import { advanceTip, isRemembered, lockTip, readTip, type Tip } from "./head.js"
import { holdLease } from "./leases.js"

/** Each write clears this many old tombstones beyond its own size, so a mass deletion is never one write's burden. */
const spareTombstones = 100

const toRecord = ({ kind, org_id, id, ordinal, body }: Row<typeof tables.records.columns>): EncodedRecord => ({
  kind,
  orgId: org_id,
  id,
  ordinal,
  body
})

const isSame = (a: Head, b: Head): boolean => a.revision === b.revision && a.token === b.token

const unchanged = (head: Head): Changes => ({ head, reset: isSame(head, origin), records: [] })

const changesBetween = (session: Session, since: Head, head: Head): Effect.Effect<Changes, StorageError> =>
  Effect.gen(function* () {
    if (isSame(since, head)) return unchanged(head)
    if (yield* isRemembered(session, since)) {
      // The upper bound excludes nothing. It keeps PostgreSQL on the index while the table has no statistics.
      const changed = session.sql`
        select * from firebreak_records where revision > ${since.revision} and revision <= ${head.revision}`
      return { head, reset: false, records: (yield* session.rows(tables.records.columns, changed)).map(toRecord) }
    }
    const records: Array<EncodedRecord> = []
    yield* Stream.runForEach(scan(session, tables.records, "body is not null"), (page) =>
      Effect.sync(() => records.push(...page.map(toRecord)))
    )
    return { head, reset: true, records }
  })

const storeArchived = (session: Session, archived: ReadonlyArray<ArchivedRecord>): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    const kept = archived.flatMap(({ kind, orgId, id, body }) =>
      body === null ? [] : [{ kind, org_id: orgId, id, body }]
    )
    yield* upsert(session, tables.archive, kept)
    const deleted = archived.filter(({ body }) => body === null)
    for (const group of Object.values(Arr.groupBy(deleted, ({ kind, orgId }) => `${orgId}/${kind}`))) {
      const [{ kind, orgId }] = group
      yield* amongTexts(
        session,
        group.map(({ id }) => id),
        (ids) =>
          session.run(
            session.sql`delete from firebreak_archive where kind = ${kind} and org_id = ${orgId} and id in ${ids}`
          )
      )
    }
  })

/** A reader whose head is still remembered is past the horizon, so it needs no tombstone up to there. */
const forgetOldest = ({ sql, run }: Session, { head, records }: Commit): Effect.Effect<void, StorageError> => {
  const horizon = head.revision - rememberedCommits
  if (horizon < 1) return Effect.void
  return Effect.zipRight(
    run(sql`delete from firebreak_commits where revision = ${horizon}`),
    run(sql`
      delete from firebreak_records where (kind, org_id, id) in (
        select kind, org_id, id from firebreak_records where body is null and revision <= ${horizon}
        order by revision limit ${records.length + spareTombstones}
      )`)
  )
}

const store = (session: Session, tip: Tip, commit: Commit): Effect.Effect<void, StorageError | LeaseLost> =>
  Effect.gen(function* () {
    const { head, records, archived, events, lease } = commit
    const { revision } = head
    if (revision !== tip.head.revision + 1) {
      return yield* Effect.dieMessage(`Revision ${revision} cannot follow revision ${tip.head.revision}`)
    }
    yield* upsert(
      session,
      tables.records,
      Iterable.map(records, ({ kind, orgId, id, ordinal, body }) => ({
        kind,
        org_id: orgId,
        id,
        ordinal,
        revision,
        body
      }))
    )
    yield* storeArchived(session, archived)
    yield* appendEvents(session, tip.eventPosition, events)
    yield* advanceTip(session, { head, eventPosition: tip.eventPosition + events.length })
    yield* forgetOldest(session, commit)
    // The check comes last because it locks the lease, whose renewals must not wait for a long write.
    if (lease !== null && !(yield* holdLease(session, lease))) return yield* new LeaseLost({ lease: lease.name })
  })

export const makeCatalog = (database: Database["Type"]): Catalog["Type"] => ({
  changesSince: (since) =>
    Effect.flatMap(database.use("query", readTip), ({ head }) =>
      isSame(since, head)
        ? Effect.succeed(unchanged(head))
        : database.use("read", (session) =>
            Effect.flatMap(readTip(session), (tip) => changesBetween(session, since, tip.head))
          )
    ),

  transact: (since, decide) =>
    database.use("write", (session) =>
      Effect.gen(function* () {
        const tip = yield* lockTip(session)
        const commit = yield* decide(yield* changesBetween(session, since, tip.head))
        if (commit !== null) yield* store(session, tip, commit)
      })
    ),

  contains: (head) =>
    database.use("write", (session) => Effect.zipRight(lockTip(session), isRemembered(session, head))),

  readArchive: (kind, orgId, ids) =>
    database.use("read", (session) => {
      const bodies = new Map<string, string>()
      const read = amongTexts(session, ids, (list) =>
        Effect.map(
          session.rows(
            { id: "text", body: "text" },
            session.sql`select id, body from firebreak_archive where kind = ${kind} and org_id = ${orgId} and id in ${list}`
          ),
          (rows) => rows.forEach(({ id, body }) => bodies.set(id, body))
        )
      )
      return Effect.as(read, bodies)
    })
})
