import { ChevronsUpDown } from "lucide-react"
import { type ReactNode, useState } from "react"
import { Button, Menu, MenuItem, MenuTrigger, Popover, Separator } from "react-aria-components"
import { useCaller } from "../api/caller.js"
import { api } from "../api/client.js"
import { messageOf } from "../api/problems.js"
import { PasswordChangeForm } from "../sign-in/passwords.js"
import { Dialog } from "../ui/Dialog.js"
import { toast } from "../ui/toasts.js"

const themeKey = "firebreak.theme"
const themes = { system: "Theme of the system", light: "Light theme", dark: "Dark theme" }

const applyTheme = (): void =>
  void (document.documentElement.dataset["theme"] = localStorage.getItem(themeKey) ?? "system")
applyTheme()

const signOut = async (): Promise<void> => {
  const { logout_url } = await api.session.close()
  if (logout_url === null) location.reload()
  else location.assign(logout_url)
}

export const AccountMenu = (): ReactNode => {
  const { name, user, org } = useCaller()
  const [isChanging, setChanging] = useState(false)
  const chooseTheme = (theme: string): void => {
    localStorage.setItem(themeKey, theme)
    applyTheme()
  }
  const finish = (): void => {
    setChanging(false)
    toast("Your password is changed.")
  }
  return (
    <>
      <MenuTrigger>
        <Button className="account">
          <span>
            <strong>{org.name}</strong>
            <span>{name}</span>
          </span>
          <ChevronsUpDown aria-hidden />
        </Button>
        <Popover className="popover" placement="top start">
          <Menu className="options">
            {Object.entries(themes).map(([theme, text]) => (
              <MenuItem key={theme} onAction={() => chooseTheme(theme)}>
                {text}
              </MenuItem>
            ))}
            {user && <Separator />}
            {user?.local && <MenuItem onAction={() => setChanging(true)}>Change password</MenuItem>}
            {user && (
              <MenuItem onAction={() => void signOut().catch((error: unknown) => toast(messageOf(error), "bad"))}>
                Sign out
              </MenuItem>
            )}
          </Menu>
        </Popover>
      </MenuTrigger>
      {isChanging && (
        <Dialog title="Change your password" onClose={() => setChanging(false)}>
          <p className="muted">This ends your sessions, so you will be asked to sign in again.</p>
          <PasswordChangeForm username={name} onDone={finish} />
        </Dialog>
      )}
    </>
  )
}
