import type { Kind } from "../catalog/Kind.js"

export const containersKinds: ReadonlyArray<Kind> = []
