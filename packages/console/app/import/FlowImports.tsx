import { type ReactNode, useState } from "react"
import { api, idOf, type Reply } from "../api/client.js"
import { useAction, useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { Dialog, FormDialog } from "../ui/Dialog.js"
import { counted, formatNumber } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, type Look, Time } from "../ui/marks.js"
import { Card } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { type Column, Table } from "../ui/Table.js"
import { toast } from "../ui/toasts.js"
import { formatsText, Skipped } from "./LogFindings.js"

type Import = Reply<"flowImports", "get">

/** As many as an org keeps. */
const mostImports = 10_000

const statuses = {
  complete: { text: "Complete", tone: "good" },
  unfinished: { text: "Unfinished", tone: "warn" },
  undoing: { text: "Being undone", tone: "neutral" }
} satisfies Record<string, Look>

const filesText = ({ name, num_files }: Import): string =>
  num_files === 1 ? name : `${name} and ${counted(num_files - 1, "more file")}`

const daysText = ({ timestamp_range: range }: Import): string =>
  [...new Set([range.first_detected.slice(0, 10), range.last_detected.slice(0, 10)])].join(" to ")

const UndoDialog = ({ undone, onClose }: { readonly undone: Import; readonly onClose: () => void }): ReactNode => {
  const flows = counted(undone.num_flows, "flow")
  const action = useAction(
    () => api.flowImports.undo({ href: undone.href }),
    () => {
      toast(`Took out ${flows}.`)
      onClose()
    }
  )
  return (
    <FormDialog
      title={`Undo import ${idOf(undone)}`}
      onClose={onClose}
      action={action}
      submit={`Take out ${flows}`}
      isDangerous
    >
      <p className="field-change">
        The flows of {filesText(undone)} leave searches, the map and previews. No other flow does, and the files can be
        imported again.
      </p>
    </FormDialog>
  )
}

/** The imports of flow logs, whether made here or by the command. */
export const FlowImports = (): ReactNode => {
  const imports = useRead(["flow imports"], ({ signal }) =>
    api.flowImports.list({ query: { max_results: mostImports }, signal })
  )
  const [undone, setUndone] = useState<Import | null>(null)
  const [opened, setOpened] = useState<Import | null>(null)
  const columns: ReadonlyArray<Column<Import>> = [
    { name: "Import", cell: idOf },
    { name: "Files", cell: filesText },
    { name: "Format", cell: ({ formats }) => formatsText(formats) },
    { name: "Traffic of", cell: (each) => <span className="nowrap">{daysText(each)}</span> },
    { name: "Imported", cell: ({ created_at }) => <Time at={created_at} /> },
    { name: "Status", cell: ({ status }) => <Badge {...statuses[status]} /> },
    { name: "Flows", align: "end", cell: ({ num_flows }) => formatNumber(num_flows) },
    {
      name: "Actions",
      isNameHidden: true,
      align: "end",
      cell: (each) => (
        <>
          {each.skipped.length > 0 && (
            <Button variant="quiet" onPress={() => setOpened(each)}>
              {formatNumber(each.skipped.reduce((sum, { count }) => sum + count, 0))} skipped
            </Button>
          )}{" "}
          <Button onPress={() => setUndone(each)}>
            Undo<span className="visually-hidden"> import {idOf(each)}</span>
          </Button>
        </>
      )
    }
  ]
  return (
    <Card title="Earlier imports">
      <Loaded from={imports}>
        {(all) => (
          <Gradually items={all.toReversed()} first={20}>
            {(shown) => (
              <Table
                label="Earlier imports"
                rows={shown}
                keyOf={({ href }) => href}
                columns={columns}
                empty={<Empty title="No flow logs are imported." />}
              />
            )}
          </Gradually>
        )}
      </Loaded>
      {undone && <UndoDialog undone={undone} onClose={() => setUndone(null)} />}
      {opened && (
        <Dialog title={`What import ${idOf(opened)} skipped`} isWide onClose={() => setOpened(null)}>
          <Skipped skipped={opened.skipped} />
        </Dialog>
      )}
    </Card>
  )
}
