import { overview } from "../overview/section.js"
import { workloads } from "../workloads/section.js"
import type { Section } from "./Section.js"

/** In the order of the navigation. */
export const sections: ReadonlyArray<Section> = [overview, workloads]
