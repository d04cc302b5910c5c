import type { UseQueryResult } from "@tanstack/react-query"
import type { ReactNode } from "react"
import { api, idOf } from "../api/client.js"
import { useRead } from "../api/queries.js"
import type { Described } from "./fields.js"
import type { Label } from "./marks.js"
import { Picker } from "./Picker.js"

/** The filters for the labels that fit "shop" or "app=sh". */
export const labelFilter = (text: string): { readonly key: string | undefined; readonly value: string | undefined } => {
  const [, key, value] = /^(?:([^=]+)=)?(.*)$/s.exec(text) ?? []
  return { key: key?.trim(), value: value?.trim() || undefined }
}

export const searchLabels = (text: string, signal: AbortSignal): Promise<ReadonlyArray<Label>> =>
  api.labels.list({ query: { ...labelFilter(text), sort: "value", max_results: 50 }, signal })

interface Props extends Described {
  readonly name?: string
  readonly placeholder?: string
  readonly value: ReadonlyArray<Label>
  readonly onChange: (labels: Array<Label>) => void
}

export const LabelPicker = (props: Props): ReactNode => (
  <Picker<Label>
    {...props}
    describe={({ href, key, value }) => ({ id: href, kind: key, text: value })}
    search={searchLabels}
    searchKey={["labels"]}
  />
)

/** Of several labels with one key, the last stays. */
export const onePerKey = (labels: ReadonlyArray<Label>): Array<Label> =>
  labels.filter((label) => label === labels.findLast(({ key }) => key === label.key))

/** Labels as they stand in a URL. */
export const labelIds = (labels: ReadonlyArray<Pick<Label, "href">>): string => labels.map(idOf).join()

/** The labels that `labelIds` stands for. */
export const useLabels = (ids = ""): UseQueryResult<Array<Label>> =>
  useRead(
    ["labels", ids],
    () =>
      Promise.all(
        ids
          .split(",")
          .filter(Boolean)
          .map((id) => api.labels.get({ params: { id } }))
      ),
    { keepsLast: true }
  )
