import type { Case } from "./Case.js"
import { generatedCases } from "./generated.js"
import { policyCases } from "./policy.js"
import { reportCases } from "./reports.js"
import { requestCases } from "./requests.js"

export const cases: Readonly<Record<string, Case>> = {
  ...policyCases,
  ...generatedCases,
  ...requestCases,
  ...reportCases
}
