import { X } from "lucide-react"
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react"
import { ComboBox, Group, Input, ListBox, ListBoxItem, Popover } from "react-aria-components"
import { messageOf } from "../api/problems.js"
import { useRead } from "../api/queries.js"
import { Around, type Described } from "./fields.js"

export interface Pickable {
  readonly id: string
  readonly text: string
  /** Shown before the text, such as a label's key or "IP list". */
  readonly kind?: string
}

interface Props<A> extends Described {
  readonly name?: string
  readonly placeholder?: string
  readonly value: ReadonlyArray<A>
  readonly onChange: (value: Array<A>) => void
  readonly describe: (item: A) => Pickable
  /** What fits the typed text. `searchKey` holds all else that this depends on. */
  readonly search: (text: string, signal: AbortSignal) => Promise<ReadonlyArray<A>>
  readonly searchKey: ReadonlyArray<unknown>
}

/** Picks any number of things by name, out of more than could be loaded. To pick one, keep the last in `onChange`. */
export const Picker = <A,>({
  name,
  placeholder,
  value,
  onChange,
  describe,
  search,
  searchKey,
  ...described
}: Props<A>): ReactNode => {
  const [text, setText] = useState("")
  const [isInUse, setInUse] = useState(false)
  // Text that was never picked would look like a part of the value, so the browser holds the form back while there is any.
  const input = useRef<HTMLInputElement>(null)
  const unpicked = text.trim() && `“${text.trim()}” is not picked yet. Pick it from the list, or delete it.`
  useLayoutEffect(() => input.current?.setCustomValidity(unpicked), [unpicked])
  const [heldBackBy, setHeldBackBy] = useState<string>()
  const warning = heldBackBy === text ? unpicked : ""
  const found = useRead(["pick", ...searchKey, text], ({ signal }) => search(text.trim(), signal), {
    enabled: isInUse,
    keepsLast: true
  })
  const picked = value.map(describe)
  const offers = (found.data ?? [])
    .map((item) => ({ ...describe(item), item }))
    .filter(({ id }) => !picked.some((each) => each.id === id))
  const pick = (id: unknown): void => {
    const offer = offers.find((each) => each.id === id)
    if (offer === undefined) return
    onChange([...value, offer.item])
    setText("")
    setHeldBackBy(undefined)
  }
  const onKeyDown = ({ key, repeat }: KeyboardEvent): void => {
    if (key === "Backspace" && !repeat && text === "") onChange(value.slice(0, -1))
    // Offers that are left from earlier text do not count.
    if (key === "Enter" && text !== "" && offers.length === 1 && !found.isPlaceholderData) pick(offers[0]?.id)
  }
  return (
    <ComboBox
      className="field"
      name={name}
      items={offers}
      value={null}
      onChange={pick}
      inputValue={text}
      onInputChange={setText}
      onFocus={() => setInUse(true)}
      // Outside a form it would look like a filter that is in force.
      onBlur={() => input.current?.form === null && document.hasFocus() && setText("")}
      validate={() => warning || null}
      menuTrigger="focus"
      // Taking away a pill is no edit to the browser, which would hold the form back for a refusal that is mended.
      validationBehavior="aria"
      allowsEmptyCollection
    >
      <Around {...described}>
        <Group className="input composite">
          {picked.map(({ id, kind, text }, index) => (
            <span key={id} className="pill">
              {kind && <span className="muted">{kind}</span>}
              <span>{text}</span>
              <button type="button" aria-label={`Remove ${text}`} onClick={() => onChange(value.toSpliced(index, 1))}>
                <X aria-hidden />
              </button>
            </span>
          ))}
          <Input
            ref={input}
            placeholder={value.length === 0 ? placeholder : undefined}
            onKeyDown={onKeyDown}
            onInvalid={() => setHeldBackBy(text)}
          />
        </Group>
      </Around>
      <Popover className="popover">
        <section aria-label="Matches">
          {/* The open list covers the message below the field. */}
          {warning && <p className="unpicked">{warning}</p>}
          <ListBox<(typeof offers)[number]>
            className="options"
            renderEmptyState={() => (
              <span className="muted">
                {found.error ? messageOf(found.error) : found.isFetching ? "Searching…" : "Nothing matches."}
              </span>
            )}
          >
            {({ kind, text }) => (
              <ListBoxItem textValue={text}>
                {kind && <span className="muted">{kind}</span>} {text}
              </ListBoxItem>
            )}
          </ListBox>
        </section>
      </Popover>
    </ComboBox>
  )
}
