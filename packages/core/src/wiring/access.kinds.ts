import type { Kind } from "../catalog/Kind.js"
import { apiKeyKind, userKind } from "../users/model.js"

export const accessKinds: ReadonlyArray<Kind> = [userKind, apiKeyKind]
