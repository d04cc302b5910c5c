import type { Migration } from "../Migration.js"

/**
 * No table changes. From this format on, records hold quarantines, and policy values that act. The first release would lift the one and
 * ignore the other, so it must refuse the database. The engine rewrites each org's policy when it starts.
 */
export const enforcement: Migration = { name: "enforcement", statements: () => [] }
