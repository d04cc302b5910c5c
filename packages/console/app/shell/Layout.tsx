import { Link, Outlet, useLocation } from "@tanstack/react-router"
import { Menu as MenuIcon } from "lucide-react"
import { type ReactNode, useRef, useState } from "react"
import { useMay } from "../api/caller.js"
import { Button } from "../ui/Button.js"
import { Toasts } from "../ui/toasts.js"
import { AccountMenu } from "./AccountMenu.js"
import { Brand } from "./Brand.js"
import { sections } from "./sections.js"

export const Layout = (): ReactNode => {
  const may = useMay()
  const main = useRef<HTMLElement>(null)
  const path = useLocation({ select: ({ pathname }) => pathname })
  // On a narrow screen the navigation is folded away, and folds again once it has led somewhere.
  const [openedAt, setOpenedAt] = useState<string | null>(null)
  const isOpen = openedAt === path
  return (
    <div className="layout">
      <header className="sidebar" data-open={isOpen || undefined}>
        <Button className="skip" onPress={() => main.current?.focus()}>
          Skip to the content
        </Button>
        <div className="sidebar-top">
          <Brand />
          <Button
            variant="quiet"
            icon={MenuIcon}
            aria-label="Menu"
            aria-expanded={isOpen}
            onPress={() => setOpenedAt(isOpen ? null : path)}
          />
        </div>
        <nav aria-label="Main">
          {sections
            .filter(({ isOpenTo }) => isOpenTo(may))
            .map(({ name, icon: Icon, screens, Badge }) => {
              const [to = "/"] = Object.keys(screens)
              return (
                <Link
                  key={name}
                  to={to}
                  activeOptions={{ exact: to === "/", includeSearch: false }}
                  onClick={() => setOpenedAt(null)}
                >
                  <Icon aria-hidden />
                  {name}
                  {Badge && <Badge />}
                </Link>
              )
            })}
        </nav>
        <AccountMenu />
      </header>
      <main ref={main} tabIndex={-1}>
        <Outlet />
      </main>
      <Toasts />
    </div>
  )
}
