// Generated from the comments of the ports by `npx vitest run conformance/rules -u`.
export const rules = {
  "storage/shared":
    "Each build of the layer is a connection to the same data. Once a write has returned, every connection reads it.",
  "storage/text":
    "Text comes back exactly as it was given, JSON included, and is compared exactly. Any string may be an id, key, name or value: empty, with NUL or a lone surrogate, or differing from another only in case, a trailing space or Unicode form. A key may have 512 characters.",
  "storage/no-deadlock":
    "Calls of `Presence.write` or `FlowStore.record` that touch the same rows at once, in opposite orders, all succeed.",
  "catalog/changes":
    "From a head that the store remembers, `changesSince` gives the present head, `reset: false`, and each record that has changed since, once and in its latest form. A deleted one has a null body. Kind, org and id identify a record, and an ordinal may be any safe integer.",
  "catalog/reset":
    "From `origin`, or from a head whose revision and token are not those of a remembered commit, it gives `reset: true` and every record, with no deletions. The head of an empty store is `origin`.",
  "catalog/memory":
    "A store remembers at least the last `rememberedCommits` commits, with their deletions. An older reader gets either all of its changes or a reset.",
  "catalog/one-writer":
    "Writers take turns across all connections. `decide` runs exactly once, on the latest head, and a reader sees only whole commits.",
  "catalog/no-commit":
    "When `decide` returns null, refuses or throws, nothing is stored and the revision stays. A refusal is the error of `transact`, and what was thrown is its defect.",
  "catalog/next-revision":
    "A commit whose revision is not the present one plus 1, because it skips or repeats one, fails and stores nothing.",
  "catalog/event-ids":
    "A commit with an event id that is already stored, or that it has twice, fails with `StorageError`.",
  "catalog/atomic":
    "A commit's head, records, archived records and events are stored all or none, even if it fails or is interrupted. The lock is then free.",
  "catalog/lease":
    "A commit whose `lease` has expired, been released or passed to another holder fails with `LeaseLost`, which names the lease, and stores nothing.",
  "catalog/size":
    "One commit may hold 12,000 each of records, archived records and events, and a body of 5 MB. `readArchive` may be asked for 40,000 ids.",
  "catalog/contains": "`contains` is true of a remembered commit, and false of a head with another revision or token.",
  "catalog/archive":
    "Archived records are replaced and deleted by kind, org and id, and never appear among the changes. `readArchive` gives the bodies of those that exist, by id. It takes repeated ids, and an empty list.",
  "events/positions":
    "Events are numbered 1, 2, 3 and so on across all orgs, in the order of the commits and then of their lists.",
  "events/selection":
    "`read` and `count` take the events that match every field that is given. Positions are exclusive bounds. Times are inclusive ones, and may be fractions, huge or infinite.",
  "events/containing":
    "With `containing`, the body must hold at least one of those texts, in that very case. No character is a wildcard.",
  "events/pages":
    "`read` goes by position, not by time, from either end, and gives at most `limit` events, which may be 0. It may stop short, as where events are large or far apart, but is empty only if none match.",
  "events/prune":
    "`prune` deletes one org's events from strictly before the time, and says how many. Their positions are never used again.",
  "flows/merge":
    "Source, destination, proto, port, decision and traits identify a kind of flow. Merging keeps the earliest `firstSeconds`, the latest `lastSeconds`, and the `state` of the one seen last, or of two seen in the same second the higher. Connections and bytes add up, and stop at the largest safe integer.",
  "flows/window":
    "A bucket counts, whole, when the time from its first to its last sighting overlaps `fromSeconds` to `toSeconds`. These are inclusive, and may be infinite.",
  "flows/selection":
    "A flow must match `sources`, `destinations`, `ports` and `decisions`, or with `eitherEnd` only one of the first two. Null matches everything, and an empty list nothing. Ranges are inclusive. A list may have 5,000 points and 100 ranges, and repeats.",
  "flows/days":
    "Only when asked `withDays`, each flow has `days`: those on which one of its counted buckets was last seen, in order.",
  "flows/expiry":
    "`prune` drops the buckets that were last seen before `bucketHour`. A kind that has been seen since may keep those of that hour's day.",
  "flows/detail":
    "`prune` may fold a kind's buckets of each day before `detailDay` into one record, and the census then loses the `hourlyRecords` of those days only. Totals stay the same, and later writes and `forget` still work. A window still finds a kind only if it was seen in one of the window's hours, but may count that whole day.",
  "flows/batch-expiry":
    "`prune` forgets the batch ids whose hour is before `batchHour`. Those of imports go by `bucketHour` instead.",
  "flows/orgs":
    "Every call keeps to its `orgId`, which may be any integer: the gaps in an org's traffic are kept under the negative of its id.",
  "flows/batches":
    "`record` gives true, unless the org has recorded a batch with this id and `importId` before. Then it stores nothing and gives false, also when the two come at once. A batch may be empty.",
  "flows/read":
    "`read` gives one flow for each selected kind, in pages: its counted buckets merged, with no field but those of `StoredFlow`. A reader that stops early leaves no lock or connection held.",
  "flows/order":
    "Unless asked `inAnyOrder`, flows come by the `lastSeconds` that they have within the window, latest first, and then by `state`, highest first. Further ties go by port, source, destination, proto, decision and traits, each ascending. So a limit cuts off the same flows on every store.",
  "flows/census":
    "`census` gives the first day on which a bucket was last seen, or null, and counts the kinds by the hour in which each was last seen. Its lists are oldest first and leave out counts of zero. An org without flows has no records.",
  "flows/forget":
    "`forget` takes out the buckets and batch ids of one import in one org, as if they had never come. Two calls may do so at once.",
  "jobs/put": "`put` stores a job in the place of any that has its id, and `get` gives it back.",
  "jobs/list":
    "`list` and `count` take the jobs that match every field that is given. `unfinished` means no `expiresMillis`, and `started` that there is a `run`. A list is oldest first and then by id, up to `limit`, which may be infinite.",
  "jobs/update":
    "`update` changes a job atomically across all connections, and gives its new form. It gives none when there is no such job, or when `change` returns null.",
  "jobs/lease": "An `update` whose lease is no longer held fails with `LeaseLost`, and changes nothing.",
  "jobs/parts":
    "`writePart` stores a part and gives true only if the job exists and has that `run`. A job's parts last until its `run` changes.",
  "jobs/remove": "`remove` deletes a job with its parts.",
  "jobs/prune": "`prune` deletes the jobs that expire at or before the time, with their parts. Unfinished jobs stay.",
  "leases/fence": "Each grant of a name has a higher fence than the grant before it, even after a release.",
  "leases/one-holder":
    "`acquire` grants a name to one of any number of rivals, and gives none while it is held. Other names are free.",
  "leases/expiry":
    "A lease expires `ttlMillis` after its grant or its last renewal, which may shorten it. That may be a fraction. Then the name is free, and `renew` gives false.",
  "leases/release":
    "`release` frees the name at once. A former holder's `renew` gives false, and its `release` does nothing.",
  "presence/read":
    "`read` gives the values of those keys that exist in the space: all of them without a list, and none for an empty list.",
  "presence/write":
    "`write` sets each key within its space, and removes those whose value is null. It makes no revision.",
  "presence/update":
    "`update` changes one key atomically across all connections, even a key that does not exist yet, and gives its former value. Null stands for absence, both ways.",
  "presence/throw": "When `change` throws, that update fails and changes nothing. No other update fails with it."
}
