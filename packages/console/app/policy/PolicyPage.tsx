import type { ReactNode } from "react"
import { Page, SubNavigation } from "../ui/Page.js"

const links = {
  "/policy": "Rulesets",
  "/policy/boundaries": "Boundaries",
  "/policy/services": "Services",
  "/policy/ip-lists": "IP lists",
  "/policy/labels": "Labels",
  "/policy/label-groups": "Label groups",
  "/policy/assertions": "Assertions",
  "/policy/suggestions": "Suggestions",
  "/policy/check": "Check a connection"
}

export const PolicyNavigation = (): ReactNode => <SubNavigation label="Policy" links={links} />

interface Props {
  readonly title: string
  readonly lead: string
  readonly actions?: ReactNode
  readonly children: ReactNode
}

/** A screen of the section, below the links to the others. */
export const PolicyPage = ({ children, ...page }: Props): ReactNode => (
  <Page {...page}>
    <PolicyNavigation />
    {children}
  </Page>
)
