// index
export type { Kind as TrafficPlaceholder } from "../catalog/Kind.js"

// schemas

// ports
