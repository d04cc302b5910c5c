import type { ReactNode } from "react"
import logo from "../logo.svg"

export const Brand = (): ReactNode => (
  <span className="brand">
    <img src={logo} alt="" width={24} height={24} />
    Firebreak
  </span>
)
