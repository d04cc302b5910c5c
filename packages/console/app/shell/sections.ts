import { administration } from "../administration/section.js"
import { changes } from "../changes/section.js"
import { importing } from "../import/section.js"
import { map } from "../map/section.js"
import { overview } from "../overview/section.js"
import { policy } from "../policy/section.js"
import { traffic } from "../traffic/section.js"
import { workloads } from "../workloads/section.js"
import type { Section } from "./Section.js"

/** In the order of the navigation. */
export const sections: ReadonlyArray<Section> = [
  overview,
  map,
  traffic,
  workloads,
  policy,
  changes,
  importing,
  administration
]
