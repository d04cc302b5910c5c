import type { Kind } from "../catalog/Kind.js"

export const agentsKinds: ReadonlyArray<Kind> = []
