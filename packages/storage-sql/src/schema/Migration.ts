import type { Dialect } from "../database/Driver.js"

/** One step of the stored format. Once released it never changes. */
export interface Migration {
  readonly name: string
  readonly statements: (dialect: Dialect) => ReadonlyArray<string>
}
