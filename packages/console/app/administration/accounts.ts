import type { UseQueryResult } from "@tanstack/react-query"
import { api, type Reply } from "../api/client.js"
import { useRead } from "../api/queries.js"

export type User = Reply<"users", "get">
export type OrgKey = Reply<"apiKeys", "listInOrg">[number]

// These lists have no pages.
export const whole = { max_results: 100_000 }

export const useUsers = (): UseQueryResult<ReadonlyArray<User>> =>
  useRead(["users"], ({ signal }) => api.users.list({ query: whole, signal }))

export const useOrgKeys = (): UseQueryResult<ReadonlyArray<OrgKey>> =>
  useRead(["keys of the org"], ({ signal }) => api.apiKeys.listInOrg({ query: whole, signal }))
