// Addresses are in the fragment, so the console needs no help from whatever serves it, wherever that is mounted.
import {
  type AnyRouter,
  createHashHistory,
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent
} from "@tanstack/react-router"
import type { ReactNode } from "react"
import { useMay } from "../api/caller.js"
import { LinkButton } from "../ui/Button.js"
import { Page } from "../ui/Page.js"
import { Empty, Failure, Spinner } from "../ui/states.js"
import { Layout } from "./Layout.js"
import type { Section } from "./Section.js"
import { sections } from "./sections.js"

const DeadEnd = ({ title, children }: { readonly title: string; readonly children: string }): ReactNode => (
  <Page title={title}>
    <Empty title={children} action={<LinkButton to="/">Go to the overview</LinkButton>} />
  </Page>
)

const guarded = ({ isOpenTo }: Section, load: Section["screens"][string]): (() => ReactNode) => {
  const Screen = lazyRouteComponent(load)
  return function Guarded() {
    return isOpenTo(useMay()) ? <Screen /> : <DeadEnd title="No access">Your roles do not open this screen.</DeadEnd>
  }
}

export const makeRouter = (): AnyRouter => {
  const root = createRootRoute({ component: Layout })
  const routes = sections.flatMap((section) =>
    Object.entries(section.screens).map(([path, load]) =>
      createRoute({ getParentRoute: () => root, path, component: guarded(section, load), wrapInSuspense: true })
    )
  )
  return createRouter({
    routeTree: root.addChildren(routes),
    history: createHashHistory(),
    parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
    stringifySearch: (search) => {
      const given = Object.entries(search).flatMap(([name, value]) => (value ? [[name, String(value)]] : []))
      return given.length === 0 ? "" : `?${new URLSearchParams(given)}`
    },
    defaultPendingComponent: () => <Spinner />,
    defaultErrorComponent: ({ error }) => <Failure error={error} onRetry={() => location.reload()} />,
    defaultNotFoundComponent: () => <DeadEnd title="Not found">There is no such page.</DeadEnd>
  })
}
