import type { Kind } from "../catalog/Kind.js"

export const reportsKinds: ReadonlyArray<Kind> = []
