import { Waypoints } from "lucide-react"
import type { Section } from "../shell/Section.js"

export const map: Section = {
  name: "Map",
  icon: Waypoints,
  isOpenTo: (may) => may("read", "traffic") && may("read", "policy"),
  screens: { "/map": () => import("./MapPage.js") }
}
