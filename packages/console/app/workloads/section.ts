import { Server } from "lucide-react"
import type { Section } from "../shell/Section.js"

export const workloads: Section = {
  name: "Workloads",
  icon: Server,
  isOpenTo: (may) => may("read", "workloads"),
  screens: { "/workloads": () => import("./WorkloadList.js"), "/workloads/$id": () => import("./WorkloadPage.js") }
}
