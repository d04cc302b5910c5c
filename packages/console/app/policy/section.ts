import { ScrollText } from "lucide-react"
import type { Section } from "../shell/Section.js"

export const policy: Section = {
  name: "Policy",
  icon: ScrollText,
  isOpenTo: (may) => may("read", "policy"),
  screens: {
    "/policy": () => import("./RulesetList.js"),
    "/policy/rulesets/$id": () => import("./RulesetPage.js"),
    "/policy/boundaries": () => import("./kinds/Boundaries.js"),
    "/policy/services": () => import("./kinds/Services.js"),
    "/policy/ip-lists": () => import("./kinds/IpLists.js"),
    "/policy/labels": () => import("./kinds/Labels.js"),
    "/policy/label-groups": () => import("./kinds/LabelGroups.js"),
    "/policy/assertions": () => import("./kinds/Assertions.js"),
    "/policy/suggestions": () => import("../suggestions/SuggestionsPage.js"),
    "/policy/check": () => import("./CheckPage.js")
  }
}
