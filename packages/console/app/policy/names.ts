// A rule refers to other records by href alone. The names that one screen lacks are fetched in one request.
import { useQueries } from "@tanstack/react-query"
import { api, idOf, type Reply } from "../api/client.js"
import { queryClient } from "../api/queries.js"

export interface Ref {
  readonly href: string
}

export interface Name {
  /** A label's is its value. */
  readonly text: string
  /** The key of a label or a label group. */
  readonly key?: string | undefined
  readonly isDeleted?: boolean
}

export type NameOf = (ref: Ref) => Name

type Answer = Reply<"references", "names">[number]

export const collectionOf = ({ href }: Ref): string => href.split("/").at(-2) ?? ""

/** The same for every version of a record. */
export const identityOf = (ref: Ref): string => `${collectionOf(ref)}/${idOf(ref)}`

/** The draft has every record that is not versioned, such as a label. */
const versionOf = ({ href }: Ref): string => /\/sec_policy\/(\w+)\//.exec(href)?.[1] ?? "draft"

const batchSize = 5000
const batches = new Map<string, { readonly refs: Array<Ref>; readonly answers: Promise<Map<string, Answer>> }>()

const send = async (pversion: string, refs: ReadonlyArray<Ref>): Promise<Map<string, Answer>> => {
  await new Promise((resolve) => setTimeout(resolve))
  if (batches.get(pversion)?.refs === refs) batches.delete(pversion)
  const body: Record<string, Array<Ref>> = {}
  for (const ref of refs) (body[collectionOf(ref)] ??= []).push(ref)
  const answers = await api.references.names({ params: { pversion }, body })
  return new Map(answers.map((answer) => [identityOf(answer), answer]))
}

const fetchName = async (ref: Ref): Promise<Name> => {
  const version = versionOf(ref)
  let batch = batches.get(version)
  if (batch === undefined || batch.refs.length >= batchSize) {
    const refs: Array<Ref> = []
    batches.set(version, (batch = { refs, answers: send(version, refs) }))
  }
  batch.refs.push(ref)
  const answer = (await batch.answers).get(identityOf(ref))
  return answer === undefined
    ? { text: "(deleted)", isDeleted: true }
    : { text: answer.name ?? "(outside your scope)", key: answer.key ?? undefined }
}

/** For a record that has just been read, so that its name shows at once when it is picked. */
export const rememberName = ({ href }: Ref, name: Name): Ref => {
  queryClient.setQueryData(["name", href], name)
  return { href }
}

export interface Names {
  readonly nameOf: NameOf
  readonly isLoading: boolean
  /** Set while a name is missing for that reason. */
  readonly error: Error | undefined
}

export const useNames = (refs: ReadonlyArray<Ref>): Names => {
  const hrefs = [...new Set(refs.map(({ href }) => href))]
  const results = useQueries({
    queries: hrefs.map((href) => ({ queryKey: ["name", href], queryFn: () => fetchName({ href }) }))
  })
  return {
    nameOf: ({ href }) => queryClient.getQueryData<Name>(["name", href]) ?? { text: "…" },
    isLoading: results.some(({ isPending }) => isPending),
    error: results.find(({ data, error }) => data === undefined && error !== null)?.error ?? undefined
  }
}
