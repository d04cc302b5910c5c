import { Check, ChevronDown } from "lucide-react"
import type { ReactNode } from "react"
import { Button, Menu, MenuItem, MenuTrigger, Popover } from "react-aria-components"

interface Props {
  readonly keys: ReadonlyArray<{ readonly key: string; readonly display_name: string }>
  readonly value: ReadonlyArray<string>
  readonly onChange: (by: Array<string>) => void
}

/** The label keys by which hosts are grouped, of which there is always one at least. */
export const GroupingField = ({ keys, value, onChange }: Props): ReactNode => {
  const nameOf = (key: string): string => keys.find((each) => each.key === key)?.display_name ?? key
  return (
    <div className="field">
      <MenuTrigger>
        <Button className="input">
          <span>
            <span className="muted">Group by</span> {value.map(nameOf).join(", ")}
          </span>
          <ChevronDown aria-hidden />
        </Button>
        <Popover className="popover" placement="bottom start">
          <Menu
            className="options map-keys"
            selectionMode="multiple"
            disallowEmptySelection
            selectedKeys={value}
            onSelectionChange={(chosen) =>
              onChange(chosen === "all" ? keys.map(({ key }) => key) : [...chosen].map(String))
            }
          >
            {keys.map(({ key, display_name }) => (
              <MenuItem key={key} id={key} textValue={display_name}>
                <Check aria-hidden />
                {display_name}
              </MenuItem>
            ))}
          </Menu>
        </Popover>
      </MenuTrigger>
    </div>
  )
}
