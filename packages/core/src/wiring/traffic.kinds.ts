import type { Kind } from "../catalog/Kind.js"

export const trafficKinds: ReadonlyArray<Kind> = []
