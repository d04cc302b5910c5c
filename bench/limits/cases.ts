import type { Case } from "./Case.js"
import { policyCases } from "./policy.js"

export const cases: Readonly<Record<string, Case>> = { ...policyCases }
