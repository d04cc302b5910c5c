import { ArrowRightLeft } from "lucide-react"
import type { Section } from "../shell/Section.js"

export const traffic: Section = {
  name: "Traffic",
  icon: ArrowRightLeft,
  isOpenTo: (may) => may("read", "traffic"),
  screens: { "/traffic": () => import("./TrafficPage.js") }
}
