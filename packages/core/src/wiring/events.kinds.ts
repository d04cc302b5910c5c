import type { Kind } from "../catalog/Kind.js"

export const eventsKinds: ReadonlyArray<Kind> = []
