import { Navigate } from "@tanstack/react-router"
import type { ComponentProps, ReactNode } from "react"
import { type Capability, useMay } from "../api/caller.js"
import { Page, SubNavigation } from "../ui/Page.js"
import "./administration.css"

const screens: ReadonlyArray<readonly [path: string, text: string, reads: Capability]> = [
  ["/administration", "Users", "users"],
  ["/administration/roles", "Roles", "access"],
  ["/administration/keys", "API keys", "basics"],
  ["/administration/events", "Events", "events"],
  ["/administration/health", "Health", "basics"]
]

export const AdministrationPage = ({ children, ...page }: Omit<ComponentProps<typeof Page>, "title">): ReactNode => {
  const may = useMay()
  const open = screens.filter(([, , reads]) => may("read", reads))
  return (
    <Page title="Administration" {...page}>
      <SubNavigation label="Administration" links={Object.fromEntries(open.map(([path, text]) => [path, text]))} />
      {children}
    </Page>
  )
}

/** Shows a screen to those who may read it, and leads the others to their own keys. */
export const Only = ({ reads, children }: { readonly reads: Capability; readonly children: ReactNode }): ReactNode =>
  useMay()("read", reads) ? children : <Navigate to="/administration/keys" replace />
