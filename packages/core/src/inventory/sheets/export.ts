import type { Paced } from "../../base/runtime/pacing.js"
import { writeCsv } from "../../base/sheets/csv.js"
import { longestXlsxCell, writeXlsx } from "../../base/sheets/xlsx-write.js"
import { labelDimensionKind, labelsOf } from "../../records/labels.js"
import { workloadKind } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { workloads } from "../workloads/resource.js"
import { addressCellOf } from "./address-cells.js"
import { textFieldNames, textFields } from "./fields.js"
import type { SheetFormat } from "./model.js"
import { headingsOf } from "./plan.js"

const otherFields = textFieldNames.filter((field) => field !== "hostname" && field !== "name")

/** A spreadsheet would cut a longer cell short, and the import would then store that. A blank one changes nothing. */
const fitting = (text: string | null | undefined): string => (text && text.length <= longestXlsxCell ? text : "")

function* rowsOf(reading: Reading): Generator<ReadonlyArray<string>> {
  const { view } = reading
  const headings = headingsOf(view)
  const keys = view
    .table(labelDimensionKind)
    .allLive()
    .map(({ key }) => key)
  yield ["hostname", "name", "interfaces", ...keys.map((key) => headings.ofLabel(key)), ...otherFields, "workload_id"]
  for (const workload of view.table(workloadKind).allLive()) {
    if (!workloads.may(reading, "read", workload)) continue
    const labels = labelsOf(view, workload.labels)
    yield [
      workload.hostname,
      workload.name,
      addressCellOf(workload.interfaces),
      ...keys.map((key) => labels.find((label) => label.key === key)?.value),
      ...otherFields.map((field) => workload[textFields[field]]),
      workload.id
    ].map(fitting)
  }
}

/** The workloads that the caller may see, as the pieces of a file that the import reads back unchanged. */
export const exportSheet = (reading: Reading, format: SheetFormat): Paced<Array<Uint8Array>> =>
  format === "csv" ? writeCsv(rowsOf(reading)) : writeXlsx("Workloads", rowsOf(reading))
