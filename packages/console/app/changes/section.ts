import { GitPullRequestArrow } from "lucide-react"
import type { Section } from "../shell/Section.js"
import { PendingBadge } from "./PendingBadge.js"

export const changes: Section = {
  name: "Changes",
  icon: GitPullRequestArrow,
  isOpenTo: (may) => may("read", "policy"),
  screens: {
    "/changes": () => import("./PendingChanges.js"),
    "/changes/versions": () => import("./Versions.js"),
    "/changes/compare": () => import("./Comparison.js")
  },
  Badge: PendingBadge
}
