import type { ClientPage } from "@firebreak/client"
import { Link, useNavigate } from "@tanstack/react-router"
import { Plus } from "lucide-react"
import type { ReactNode } from "react"
import { useMay } from "../../api/caller.js"
import { idOf } from "../../api/client.js"
import { firstPage, useRead } from "../../api/queries.js"
import { Button } from "../../ui/Button.js"
import { SearchField } from "../../ui/fields.js"
import { Empty, Loaded } from "../../ui/states.js"
import { Pager } from "../../ui/Table.js"
import { useUrlState } from "../../ui/url.js"
import { PolicyPage } from "../PolicyPage.js"
import type { OfKind, Stored } from "./Editable.js"
import { Editor } from "./Editor.js"
import { Records, type RowParts } from "./Records.js"

interface Paging {
  readonly cursor: string | undefined
  readonly max_results: number
}

interface Props<R> extends Pick<RowParts<R>, "More"> {
  readonly title: string
  readonly lead: string
  readonly searchLabel?: string
  /** The records that fit what was typed, if anything was. */
  readonly pages: (
    text: string | undefined,
    paging: Paging,
    signal: AbortSignal
  ) => AsyncGenerator<ClientPage<ReadonlyArray<R>>, void>
  /** The path below which each record has a page of its own. Without it, a record opens in a dialog. */
  readonly pagesAt?: string
}

/** The screen of one kind of record: search, read, create, change and delete. */
export const ListScreen = <R extends Stored, V extends object, B extends object>({
  kind,
  title,
  lead,
  searchLabel = "Search by name",
  pages,
  pagesAt,
  More
}: OfKind<R, V, B> & Props<R>): ReactNode => {
  const [{ q, cursor, open }, setUrl] = useUrlState<"q" | "cursor" | "open">()
  const [may, navigate] = [useMay(), useNavigate()]
  const text = q?.trim() || undefined
  const list = useRead(
    ["policy list", title, text, cursor],
    ({ signal }) => firstPage(pages(text, { cursor, max_results: 50 }, signal)),
    { keepsLast: true }
  )
  const titleOf = (record: R): ReactNode => (
    <Link
      to={pagesAt === undefined ? "." : `${pagesAt}/${idOf(record)}`}
      search={pagesAt === undefined ? { q, cursor, open: idOf(record) } : {}}
      replace={pagesAt === undefined}
      resetScroll={pagesAt !== undefined}
    >
      {kind.nameOf(record)}
    </Link>
  )
  return (
    <PolicyPage
      title={title}
      lead={lead}
      actions={
        kind.mayCreate(may) && (
          <Button variant="primary" icon={Plus} onPress={() => setUrl({ open: "new" })}>
            New {kind.noun}
          </Button>
        )
      }
    >
      <div className="filters">
        <SearchField label={searchLabel} value={q ?? ""} onChange={(q) => setUrl({ q, cursor: undefined })} />
      </div>
      <Loaded from={list}>
        {(page) => (
          <>
            <div className="card">
              {page.items.length === 0 ? (
                <Empty title={text === undefined ? `There is no ${kind.noun} yet.` : `No ${kind.noun} matches.`} />
              ) : (
                <Records
                  label={title}
                  kind={kind}
                  records={page.items}
                  titleOf={titleOf}
                  More={More}
                  onEdit={(record) => setUrl({ open: idOf(record) })}
                />
              )}
            </div>
            <Pager page={page} cursor={cursor} onChange={(cursor) => setUrl({ cursor }, "step")} />
          </>
        )}
      </Loaded>
      {open !== undefined && (
        <Editor
          kind={kind}
          address={open === "new" ? open : { params: { id: open } }}
          onClose={() => setUrl({ open: undefined })}
          onCreated={
            pagesAt === undefined
              ? undefined
              : (href) => void navigate({ to: `${pagesAt}/${idOf({ href })}`, replace: true })
          }
        />
      )}
    </PolicyPage>
  )
}
