import { type ReactNode, useState } from "react"
import { api, type Body } from "../api/client.js"
import { useAction } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { FormDialog } from "../ui/Dialog.js"
import { counted } from "../ui/format.js"
import { Empty, Notice } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { toast } from "../ui/toasts.js"
import { type Suggested, Suggestion } from "./Suggestion.js"

export type Question = Omit<Body<"suggestions", "apply">, "ids" | "dry_run">

interface ApplyProps {
  readonly question: Question
  readonly chosen: ReadonlyArray<Suggested>
  /** The rules for a chosen boundary's real use, without which the server refuses it. */
  readonly needed: ReadonlyArray<Suggested>
  readonly onClose: () => void
}

const Apply = ({ question, chosen, needed, onClose }: ApplyProps): ReactNode => {
  const all = [...chosen, ...needed]
  const what = counted(all.length, "suggestion")
  const apply = useAction(
    () => api.suggestions.apply({ body: { ...question, ids: all.map(({ id }) => id) } }),
    () => {
      toast(`Wrote ${what} to the draft.`)
      onClose()
    }
  )
  const doubtful = all.filter(({ is_recommended }) => !is_recommended).length
  return (
    <FormDialog title={`Apply ${what}`} isWide action={apply} submit="Write to the draft" onClose={onClose}>
      <p>Hosts get nothing until the draft is provisioned.</p>
      {doubtful > 0 && <Notice tone="warn">{counted(doubtful, "of them is", "of them are")} held for review.</Notice>}
      {needed.length > 0 && (
        <Notice>A boundary comes with the rules that keep its real use open, which adds {needed.length}.</Notice>
      )}
      <Table
        label="Suggestions to apply"
        rows={all}
        keyOf={({ id }) => id}
        columns={[{ name: "Suggestion", cell: (suggestion) => <Suggestion {...suggestion} /> }]}
      />
    </FormDialog>
  )
}

interface Props {
  readonly question: Question
  readonly shown: ReadonlyArray<Suggested>
  /** Those of every tab. */
  readonly all: ReadonlyArray<Suggested>
  readonly none: string
}

const nameOf = ({ rule_set, boundary_name, terms }: Suggested): string =>
  `${rule_set?.name ?? boundary_name}: ${terms.from.join(" ")} to ${terms.to.join(" ")} on ${terms.services.join(" ")}`

/** Suggestions to apply one by one, or together. */
export const Review = ({ question, shown, all, none }: Props): ReactNode => {
  const [ticked, setTicked] = useState<ReadonlyArray<Suggested>>([])
  const [applying, setApplying] = useState<ReadonlyArray<Suggested>>()
  // One that was applied, or that has changed and so has another id, drops out.
  const tickedIds = new Set(ticked.map(({ id }) => id))
  const selected = shown.filter(({ id }) => tickedIds.has(id))
  const applicable = shown.filter(({ may_apply }) => may_apply)
  const isNeeded = ({ id }: Suggested): boolean =>
    applying !== undefined &&
    applying.some(({ requires }) => requires.includes(id)) &&
    !applying.some((each) => each.id === id)
  return (
    <>
      {applicable.length > 0 && (
        <div className="row">
          <Button variant="primary" isDisabled={selected.length === 0} onPress={() => setApplying(selected)}>
            Apply {selected.length > 0 && selected.length} selected
          </Button>
        </div>
      )}
      <Table
        label="Suggestions"
        rows={shown}
        keyOf={({ id }) => id}
        empty={<Empty title={none} />}
        selection={{ rows: selected, onChange: setTicked, nameOf: (each) => (each.may_apply ? nameOf(each) : null) }}
        columns={[
          { name: "Suggestion", cell: (suggestion) => <Suggestion {...suggestion} /> },
          applicable.length > 0 && {
            name: "Actions",
            isNameHidden: true,
            align: "end",
            cell: (suggestion) =>
              suggestion.may_apply && (
                <Button aria-label={`Apply ${nameOf(suggestion)}`} onPress={() => setApplying([suggestion])}>
                  Apply
                </Button>
              )
          }
        ]}
      />
      {applying && (
        <Apply
          question={question}
          chosen={applying}
          needed={all.filter(isNeeded)}
          onClose={() => setApplying(undefined)}
        />
      )}
    </>
  )
}
