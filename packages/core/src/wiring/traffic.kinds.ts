import type { Kind } from "../catalog/Kind.js"
import { collectorFilterKind } from "../traffic/collector.js"

export const trafficKinds: ReadonlyArray<Kind> = [collectorFilterKind]
