import { api, type Body, type Reply } from "../api/client.js"
import { queryClient } from "../api/queries.js"

export type Change = Reply<"changes", "diff">["changes"][number]
export type Subset = NonNullable<Body<"changes", "provision">["change_subset"]>

/** An object with a pending change, and what the caller may do with it. */
export type PendingObject = Reply<"provisioning", "pending">[string][number] & { readonly collection: string }
export type Draft = Reply<"changes", "diff"> & { readonly objects: ReadonlyArray<PendingObject> }

interface Options {
  readonly signal?: AbortSignal
}

export const pendingKey = ["pending objects"]

export const readPending = async ({ signal }: Options): Promise<Array<PendingObject>> =>
  Object.entries(await api.provisioning.pending({ query: { max_results: 1_000_000 }, signal })).flatMap(
    ([collection, objects]) => objects.map((object) => ({ ...object, collection }))
  )

/** It also brings the badge in the navigation up to date, so that the two never disagree. */
export const readDraft = async ({ signal }: Options): Promise<Draft> => {
  const [diff, objects] = await Promise.all([api.changes.diff({ signal }), readPending({ signal })])
  queryClient.setQueryData(pendingKey, objects)
  return { ...diff, objects }
}

export const mayProvision = ({ caps }: PendingObject): boolean => caps.includes("provision")
export const mayRevert = ({ caps }: PendingObject): boolean => caps.length > 0

export const subsetOf = (objects: ReadonlyArray<PendingObject>): Subset => {
  const subset: Record<string, Array<{ href: string }>> = {}
  for (const { collection, href } of objects) (subset[collection] ??= []).push({ href })
  return subset
}

export const changesTo = (objects: ReadonlyArray<PendingObject>, { changes }: Draft): Array<Change> => {
  const hrefs = new Set(objects.map(({ href }) => href))
  return changes.filter(({ object }) => object && hrefs.has(object.href))
}

export const areSame = (some: ReadonlyArray<Change>, others: ReadonlyArray<Change>): boolean =>
  JSON.stringify(some) === JSON.stringify(others)
