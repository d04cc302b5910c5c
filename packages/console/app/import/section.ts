import { Upload } from "lucide-react"
import type { Section } from "../shell/Section.js"

export const importing: Section = {
  name: "Import",
  icon: Upload,
  isOpenTo: (may) => may("write", "workloads"),
  screens: { "/import": () => import("./ImportPage.js") }
}
