// How screens read and write. Nothing polls, since that would keep an idle session open for ever.
import type { ClientPage } from "@firebreak/client"
import {
  keepPreviousData,
  QueryClient,
  useMutation,
  type UseMutationResult,
  useQuery,
  type UseQueryResult
} from "@tanstack/react-query"
import { statusOf } from "./problems.js"

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 15_000,
      networkMode: "always",
      retry: (failures, error) => failures < 2 && statusOf(error) === 429
    },
    mutations: { networkMode: "always" }
  }
})

interface ReadOptions {
  readonly enabled?: boolean
  /** Shows the last answer until the next has come, as a list does while its filter is typed. */
  readonly keepsLast?: boolean
}

/** Reads from the API. The key must hold everything that the call depends on. */
export const useRead = <A>(
  key: ReadonlyArray<unknown>,
  read: (options: { readonly signal: AbortSignal }) => Promise<A>,
  { enabled = true, keepsLast = false }: ReadOptions = {}
): UseQueryResult<A> =>
  useQuery({
    queryKey: key,
    queryFn: ({ signal }) => read({ signal }),
    enabled,
    ...(keepsLast && { placeholderData: keepPreviousData })
  })

/** One page of a list: `firstPage(api.labels.list.pages({ query: { cursor } }))`. */
export const firstPage = async <A>(pages: AsyncGenerator<ClientPage<A>, void>): Promise<ClientPage<A>> => {
  for await (const page of pages) return page
  throw new Error("The server gave no page")
}

/** Every item of a list that is short enough to show whole. */
export const allOf = async <A>(pages: AsyncGenerator<ClientPage<ReadonlyArray<A>>, void>): Promise<Array<A>> => {
  const items: Array<A> = []
  for await (const page of pages) items.push(...page.items)
  return items
}

export type Action<Input = void, A = unknown> = UseMutationResult<A, Error, Input>

/** A write. One write can change almost any answer, so all that are on the screen are read again, also after a refusal. */
export const useAction = <A, Input = void>(
  write: (input: Input) => Promise<A>,
  onDone?: (result: A, input: Input) => void
): Action<Input, A> =>
  useMutation({
    mutationFn: write,
    onSuccess: (result, input) => onDone?.(result, input),
    onSettled: () => void queryClient.invalidateQueries()
  })
