// index
export type { Kind as ContainersPlaceholder } from "../catalog/Kind.js"

// schemas

// ports
