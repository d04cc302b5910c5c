import type { ReactNode } from "react"
import { useMay } from "../api/caller.js"
import { Tabs } from "../ui/fields.js"
import { Page } from "../ui/Page.js"
import { oneOf, useUrlState } from "../ui/url.js"
import { FlowImports } from "./FlowImports.js"
import "./import.css"
import { LogImport } from "./LogImport.js"
import { SheetImport } from "./SheetImport.js"

const kinds = { workloads: "Workloads", flows: "Flow logs" }

export default function ImportPage(): ReactNode {
  const may = useMay()
  const [url, setUrl] = useUrlState<"kind">()
  const kind = oneOf(kinds, url.kind) ?? "workloads"
  return (
    <Page title="Import" lead="Each file gets a dry run first. Nothing is stored until you say so.">
      {may("write", "flow_upload") ? (
        <Tabs label="What to import" options={kinds} value={kind} onChange={(chosen) => setUrl({ kind: chosen })}>
          {kind === "workloads" ? (
            <SheetImport />
          ) : (
            <>
              <LogImport />
              <FlowImports />
            </>
          )}
        </Tabs>
      ) : (
        <SheetImport />
      )}
    </Page>
  )
}
