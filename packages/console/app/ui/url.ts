import { useLocation, useMatch, useNavigate, useParams } from "@tanstack/react-router"

export type UrlState<K extends string> = Readonly<Partial<Record<K, string>>>

/**
 * The state of a view, kept in its URL so that a reload or a shared link restores it. A change is merged in, and undefined
 * removes a value. It replaces the entry in the browser's history, unless it is a step that Back should undo.
 */
export const useUrlState = <K extends string>(): readonly [
  UrlState<K>,
  (change: UrlState<K>, how?: "step") => void
] => {
  const navigate = useNavigate()
  const [location, match] = [useLocation(), useMatch({ strict: false })]
  // A screen that is being left stays for a moment, and must not take the next one's state for its own.
  const state: UrlState<K> = location.pathname === match.pathname ? location.search : match.search
  return [
    state,
    (change, how) =>
      void navigate({
        to: ".",
        search: (now: object) => ({ ...now, ...change }),
        replace: how !== "step",
        resetScroll: false
      })
  ]
}

/** The `$id` of the screen's path. */
export const usePathId = (): string => String(useParams({ strict: false }).id)

/** Anybody can type a URL, so a value counts only if it is one of the options. */
export const oneOf = <K extends string>(
  options: Readonly<Record<K, unknown>>,
  value: string | undefined
): K | undefined => Object.keys(options).find((key): key is K => key === value)
