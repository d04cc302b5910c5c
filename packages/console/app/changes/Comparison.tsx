import { Equal, History } from "lucide-react"
import { type ReactNode, useState } from "react"
import { useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { Select } from "../ui/fields.js"
import { Empty, Loaded, Notice } from "../ui/states.js"
import { useUrlState } from "../ui/url.js"
import { ChangesPage } from "./ChangesPage.js"
import { Diff } from "./Diff.js"
import { RollbackDialog, useVersions, type Version } from "./history.js"

const Between = ({ versions }: { readonly versions: ReadonlyArray<Version> }): ReactNode => {
  const [url, setUrl] = useUrlState<"from" | "to">()
  const mayRollBack = useMay()("write", "policy_restore")
  const [target, setTarget] = useState<number>()
  const active = String(versions[0]?.version)
  const { from = String(versions[1]?.version ?? active), to = active } = url
  // Keys that are numbers would be listed oldest first.
  const options = Object.fromEntries(
    versions.map(({ version }, index) => [`v${version}`, `Version ${version}${index === 0 ? " (active)" : ""}`])
  )
  const later: Record<string, string> = { vdraft: "The draft", ...options }
  const isKept = `v${from}` in options && `v${to}` in later
  const query = { from: Number(from), to: to === "draft" ? undefined : Number(to) }
  const diff = useRead(["diff", query], ({ signal }) => api.changes.diff({ query, signal }), { enabled: isKept })
  const message = versions.find(({ version }) => version === query.to && version === query.from + 1)?.commit_message
  return (
    <>
      <div className="filters">
        <Select
          label="From"
          options={options}
          value={`v${from}`}
          onChange={(key) => setUrl({ from: key.slice(1), to })}
        />
        <Select label="To" options={later} value={`v${to}`} onChange={(key) => setUrl({ from, to: key.slice(1) })} />
        {mayRollBack && isKept && from !== active && (
          <Button icon={History} onPress={() => setTarget(query.from)}>
            Roll back to version {from}
          </Button>
        )}
      </div>
      {message && <Notice>{message}</Notice>}
      {isKept ? (
        <Loaded from={diff}>
          {({ changes }) =>
            changes.length > 0 ? (
              <Diff changes={changes} />
            ) : (
              <div className="card">
                <Empty icon={Equal} title="Nothing that you may read differs." />
              </div>
            )
          }
        </Loaded>
      ) : (
        <Notice tone="warn">There is no such version, or it is no longer kept. Choose another.</Notice>
      )}
      {target !== undefined && <RollbackDialog version={target} onClose={() => setTarget(undefined)} />}
    </>
  )
}

export default function Comparison(): ReactNode {
  return (
    <ChangesPage lead="What differs between two versions, rule by rule.">
      <Loaded from={useVersions()}>{(versions) => <Between versions={versions} />}</Loaded>
    </ChangesPage>
  )
}
