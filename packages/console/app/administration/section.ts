import { Settings } from "lucide-react"
import type { Section } from "../shell/Section.js"

export const administration: Section = {
  name: "Administration",
  icon: Settings,
  isOpenTo: () => true,
  screens: {
    "/administration": () => import("./Users.js"),
    "/administration/roles": () => import("./Roles.js"),
    "/administration/keys": () => import("./Keys.js"),
    "/administration/events": () => import("./EventsPage.js"),
    "/administration/health": () => import("./Health.js")
  }
}
