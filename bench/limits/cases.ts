import type { Case } from "./Case.js"
import { policyCases } from "./policy.js"
import { requestCases } from "./requests.js"

export const cases: Readonly<Record<string, Case>> = { ...policyCases, ...requestCases }
