import type { Kind } from "../catalog/Kind.js"

export const loginKinds: ReadonlyArray<Kind> = []
