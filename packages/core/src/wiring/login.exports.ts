// index
export type { Kind as LoginPlaceholder } from "../catalog/Kind.js"

// schemas

// ports
