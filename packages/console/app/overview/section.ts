import { LayoutDashboard } from "lucide-react"
import type { Section } from "../shell/Section.js"

export const overview: Section = {
  name: "Overview",
  icon: LayoutDashboard,
  isOpenTo: () => true,
  screens: { "/": () => import("./Overview.js") }
}
