import { Link } from "@tanstack/react-router"
import { ChevronLeft } from "lucide-react"
import { Fragment, type ReactNode } from "react"

interface Titled {
  readonly title: string
  readonly actions?: ReactNode
  readonly children?: ReactNode
}

interface PageProps extends Titled {
  /** One line below the title. */
  readonly lead?: ReactNode
  readonly back?: { readonly to: string; readonly text: string }
  /** Takes all of a wide screen. */
  readonly isFull?: boolean
}

export const Page = ({ title, lead, back, actions, isFull, children }: PageProps): ReactNode => (
  <div className="page stack" data-full={isFull || undefined}>
    <title>{`${title} · Firebreak`}</title>
    <header>
      <div className="stack">
        {back && (
          <Link to={back.to} className="back" activeOptions={{ exact: true }}>
            <ChevronLeft aria-hidden />
            {back.text}
          </Link>
        )}
        <h1>{title}</h1>
        {lead && <div className="muted">{lead}</div>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </header>
    {children}
  </div>
)

/** On a phone the links scroll sideways, and the current one must not be among those out of sight. */
const showCurrent = (nav: HTMLElement): (() => void) => {
  const observer = new ResizeObserver(() => {
    const current = nav.querySelector("[aria-current]")?.getBoundingClientRect()
    if (current) nav.scrollLeft += current.left + current.width / 2 - innerWidth / 2
  })
  observer.observe(nav)
  return () => observer.disconnect()
}

/** Links to the screens of one section, by path. */
export const SubNavigation = ({
  label,
  links
}: {
  readonly label: string
  readonly links: Readonly<Record<string, string>>
}): ReactNode => (
  <nav ref={showCurrent} className="tabs" aria-label={label}>
    {Object.entries(links).map(([to, text]) => (
      <Link key={to} to={to} activeOptions={{ exact: true, includeSearch: false }}>
        {text}
      </Link>
    ))}
  </nav>
)

export const Card = ({ title, actions, children }: Titled): ReactNode => (
  <section className="card stack">
    <div className="row spread">
      <h2>{title}</h2>
      {actions && <div className="row">{actions}</div>}
    </div>
    {children}
  </section>
)

/** Names and their values. One without a value is left out. */
export const Facts = ({ facts }: { readonly facts: Readonly<Record<string, ReactNode>> }): ReactNode => (
  <dl className="facts">
    {Object.entries(facts)
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
  </dl>
)

/** One large number. */
export const Figure = ({
  name,
  value,
  note
}: {
  readonly name: string
  readonly value: ReactNode
  readonly note?: ReactNode
}): ReactNode => (
  <div className="figure">
    <span className="muted">{name}</span>
    <strong>{value}</strong>
    {note && <span className="muted small">{note}</span>}
  </div>
)
