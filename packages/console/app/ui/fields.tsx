import { ChevronDown, Search } from "lucide-react"
import { type ReactNode, useEffect, useRef, useState } from "react"
import * as Aria from "react-aria-components"

export interface Described {
  readonly label: string
  /** For a filter, whose value or placeholder says what it is. */
  readonly isLabelHidden?: boolean
  readonly hint?: string
}

/** The label above a control, and the hint and the cause of a refusal below it. */
export const Around = ({
  label,
  isLabelHidden,
  hint,
  children
}: Described & { readonly children: ReactNode }): ReactNode => (
  <>
    <Aria.Label className={isLabelHidden ? "visually-hidden" : "name"}>{label}</Aria.Label>
    {children}
    {hint && <Aria.Text slot="description">{hint}</Aria.Text>}
    <Aria.FieldError />
  </>
)

type TextFieldProps = Described &
  Omit<Aria.TextFieldProps, "className" | "children"> & { readonly placeholder?: string; readonly rows?: number }

/** Give it the `name` that the API has for the field, so that a refusal shows here. */
export const TextField = ({ label, isLabelHidden, hint, placeholder, rows, ...rest }: TextFieldProps): ReactNode => (
  <Aria.TextField {...rest} className="field">
    <Around {...{ label, isLabelHidden, hint }}>
      {rows === undefined ? (
        <Aria.Input className="input" placeholder={placeholder} />
      ) : (
        <Aria.TextArea className="input" placeholder={placeholder} rows={rows} />
      )}
    </Around>
  </Aria.TextField>
)

interface Valued<A> {
  readonly value: A
  readonly onChange: (value: A) => void
}

const typingPauseMillis = 250

/** It reports what has been typed when the typing pauses. */
export const SearchField = ({ label, value, onChange }: { readonly label: string } & Valued<string>): ReactNode => {
  const [typed, setTyped] = useState<string | null>(null)
  const timer = useRef<number>(undefined)
  useEffect(() => () => clearTimeout(timer.current), [])
  if (typed === value) setTyped(null)
  const type = (text: string): void => {
    setTyped(text)
    clearTimeout(timer.current)
    timer.current = window.setTimeout(() => onChange(text), typingPauseMillis)
  }
  return (
    <Aria.SearchField className="field" aria-label={label} value={typed ?? value} onChange={type}>
      <div className="input composite">
        <Search aria-hidden />
        <Aria.Input placeholder={label} />
      </div>
    </Aria.SearchField>
  )
}

interface Choice<K extends string> extends Valued<K> {
  /** The text of each value, in order. */
  readonly options: Readonly<Record<K, string>>
}

const keysOf = <K extends string>(options: Readonly<Record<K, string>>): Array<K> =>
  Object.keys(options).filter((key): key is K => Object.hasOwn(options, key))

const choosing =
  <K extends string>({ options, onChange }: Omit<Choice<K>, "value">) =>
  (chosen: Aria.Key | null | undefined): void => {
    const key = keysOf(options).find((each) => each === chosen)
    if (key !== undefined) onChange(key)
  }

export const Select = <K extends string>({
  value,
  options,
  onChange,
  name,
  ...described
}: Described & Choice<K> & { readonly name?: string }): ReactNode => (
  <Aria.Select className="field" name={name} value={value} onChange={choosing({ options, onChange })}>
    <Around {...described}>
      <Aria.Button className="input">
        <Aria.SelectValue />
        <ChevronDown aria-hidden />
      </Aria.Button>
    </Around>
    <Aria.Popover className="popover">
      <Aria.ListBox className="options">
        {keysOf(options).map((key) => (
          <Aria.ListBoxItem key={key} id={key}>
            {options[key]}
          </Aria.ListBoxItem>
        ))}
      </Aria.ListBox>
    </Aria.Popover>
  </Aria.Select>
)

/** Two to four values, all in view. */
export const Segments = <K extends string>({
  label,
  value,
  options,
  onChange
}: { readonly label: string } & Choice<K>): ReactNode => (
  <Aria.ToggleButtonGroup
    className="segments"
    aria-label={label}
    disallowEmptySelection
    selectedKeys={[value]}
    onSelectionChange={([key]) => choosing({ options, onChange })(key)}
  >
    {keysOf(options).map((key) => (
      <Aria.ToggleButton key={key} id={key}>
        {options[key]}
      </Aria.ToggleButton>
    ))}
  </Aria.ToggleButtonGroup>
)

export const Checkbox = ({
  label,
  isLabelHidden,
  value,
  onChange
}: Omit<Described, "hint"> & Valued<boolean>): ReactNode => (
  <label className="checkbox">
    <input type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} />
    <span className={isLabelHidden ? "visually-hidden" : undefined}>{label}</span>
  </label>
)

/** The parts of one screen, of which one shows. `children` is the part that `value` names. */
export const Tabs = <K extends string>({
  label,
  value,
  options,
  onChange,
  children
}: { readonly label: string; readonly children: ReactNode } & Choice<K>): ReactNode => (
  <Aria.Tabs className="stack" selectedKey={value} onSelectionChange={choosing({ options, onChange })}>
    <Aria.TabList className="tabs" aria-label={label}>
      {keysOf(options).map((key) => (
        <Aria.Tab key={key} id={key}>
          {options[key]}
        </Aria.Tab>
      ))}
    </Aria.TabList>
    <Aria.TabPanel key={value} id={value} className="stack">
      {children}
    </Aria.TabPanel>
  </Aria.Tabs>
)
