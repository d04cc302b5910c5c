import type { ComponentProps, ReactNode } from "react"
import { Page, SubNavigation } from "../ui/Page.js"

const links = { "/changes": "Pending", "/changes/versions": "Versions", "/changes/compare": "Compare" }

export const ChangesPage = ({ children, ...page }: Omit<ComponentProps<typeof Page>, "title">): ReactNode => (
  <Page title="Changes" {...page}>
    <SubNavigation label="Changes" links={links} />
    {children}
  </Page>
)
