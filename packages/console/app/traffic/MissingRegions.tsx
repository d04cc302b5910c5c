import type { ReactNode } from "react"
import { Notice } from "../ui/states.js"

export const missingRegions = (names: ReadonlyArray<string>): string =>
  `The flows of ${names.join(", ")} are missing, since ${names.length === 1 ? "that region" : "those regions"} did not respond.`

/** Says that what follows lacks part of a supercluster, if it does. */
export const MissingRegions = ({ names }: { readonly names: ReadonlyArray<string> }): ReactNode =>
  names.length > 0 && <Notice tone="warn">{missingRegions(names)}</Notice>
