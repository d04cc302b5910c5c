import { Download } from "lucide-react"
import type { ReactNode } from "react"
import { Menu, MenuItem, MenuTrigger, Popover } from "react-aria-components"
import { api } from "../api/client.js"
import { messageOf } from "../api/problems.js"
import { useAction } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { download } from "../ui/download.js"
import { toast } from "../ui/toasts.js"

const types = { csv: "text/csv", xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" }

const save = async (format: keyof typeof types): Promise<void> => {
  const { name, base64 } = await api.workloadSheets.export({ query: { format } })
  download(
    name,
    Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)),
    types[format]
  )
}

/** Saves the sheet that an import reads back. */
export const ExportMenu = (): ReactNode => {
  const action = useAction(save)
  const start = (format: keyof typeof types) => () =>
    action.mutate(format, { onError: (error) => toast(messageOf(error), "bad") })
  return (
    <MenuTrigger>
      <Button icon={Download} isPending={action.isPending}>
        Export all
      </Button>
      <Popover className="popover" placement="bottom end">
        <Menu className="options">
          <MenuItem onAction={start("xlsx")}>As a workbook (xlsx)</MenuItem>
          <MenuItem onAction={start("csv")}>As CSV</MenuItem>
        </Menu>
      </Popover>
    </MenuTrigger>
  )
}
