// index
export type { Kind as ReportsPlaceholder } from "../catalog/Kind.js"

// schemas

// ports
