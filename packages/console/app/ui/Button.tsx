import { Link } from "@tanstack/react-router"
import { LoaderCircle, type LucideIcon } from "lucide-react"
import type { ReactNode } from "react"
import { Button as AriaButton, type ButtonProps } from "react-aria-components"

interface Look {
  /** A view has at most one primary button. */
  readonly variant?: "plain" | "primary" | "danger" | "quiet"
  /** A button with nothing else in it needs an `aria-label`. */
  readonly icon?: LucideIcon
  readonly className?: string
  readonly children?: ReactNode
}

export const Button = ({
  variant = "plain",
  icon: Icon,
  className = "",
  children,
  isPending,
  onPress,
  ...rest
}: Look & Omit<ButtonProps, keyof Look>): ReactNode => (
  // React Aria's own pending state leaves a nameless image in its live region once the button is gone.
  <AriaButton
    {...rest}
    onPress={isPending ? undefined : onPress}
    data-busy={isPending || undefined}
    className={`button ${className}`}
    data-variant={variant}
  >
    {isPending ? <LoaderCircle className="spin" aria-hidden /> : Icon && <Icon aria-hidden />}
    {children}
  </AriaButton>
)

interface Destination {
  readonly to: string
  readonly search?: Readonly<Record<string, string | undefined>>
}

export const LinkButton = ({
  variant = "plain",
  icon: Icon,
  children,
  to,
  search = {}
}: Omit<Look, "className"> & Destination): ReactNode => (
  <Link to={to} search={search} className="button" data-variant={variant}>
    {Icon && <Icon aria-hidden />}
    {children}
  </Link>
)
