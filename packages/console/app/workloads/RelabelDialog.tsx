import { type ReactNode, useState } from "react"
import { useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { reasonsText } from "../api/problems.js"
import { useAction, useRead } from "../api/queries.js"
import { Preview } from "../changes/Preview.js"
import { FormDialog } from "../ui/Dialog.js"
import { Checkbox } from "../ui/fields.js"
import { counted } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { LabelPicker, onePerKey } from "../ui/LabelPicker.js"
import { type Label, Labels } from "../ui/marks.js"
import { Loaded, Notice } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { toast } from "../ui/toasts.js"
import { type HostsProps, hostsText, nameOf, referencesTo, type Workload } from "./workload.js"

interface Edit {
  readonly host: Workload
  readonly labels: ReadonlyArray<Label>
}

/** The hosts that were not relabelled, as they are now, with the reasons. Each write names the copy that was shown. */
const relabel = async (edits: ReadonlyArray<Edit>): Promise<Array<{ host: Workload; reason: string }>> => {
  const results = await api.workloads.bulkUpdate({
    body: edits.map(({ host: { href, updated_at }, labels }) => ({ href, updated_at, labels: referencesTo(labels) }))
  })
  const left = []
  for (const [index, { host }] of edits.entries()) {
    const { status, errors = [] } = results[index] ?? {}
    if (status === "updated") continue
    const isStale = errors.some(({ token }) => token === "record_changed")
    left.push(
      isStale
        ? { host: await api.workloads.get({ href: host.href }), reason: "Somebody else has changed it meanwhile." }
        : { host, reason: reasonsText(errors) }
    )
  }
  return left
}

export const RelabelDialog = ({ hosts: given, onClose, onDone }: HostsProps): ReactNode => {
  const may = useMay()
  const [hosts, setHosts] = useState(given)
  const [labels, setLabels] = useState<ReadonlyArray<Label>>([])
  const [ticked, setTicked] = useState<ReadonlyArray<string>>([])
  const keys = [...new Set(hosts.flatMap((host) => host.labels.map(({ key }) => key)))]
    .filter((key) => !labels.some((label) => label.key === key))
    .toSorted()
  const removed = keys.filter((key) => ticked.includes(key))
  const rows = hosts.map((host) => ({
    host,
    labels: onePerKey([...host.labels.filter(({ key }) => !removed.includes(key)), ...labels])
  }))
  const isChanged = ({ host, labels: after }: Edit): boolean =>
    after.length !== host.labels.length || after.some(({ href }) => !host.labels.some((own) => own.href === href))
  const edits = rows.filter(isChanged)
  const changed = edits.map(({ host }) => host)

  const mayPreview = may("read", "policy") && may("read", "traffic")
  // Labels act under the active policy, so the preview takes in none of the pending changes.
  const body = {
    change_subset: {},
    suppose: [{ workloads: referencesTo(changed), labels: referencesTo(labels), remove_keys: removed }],
    max_results: 100
  }
  const preview = useRead(["relabelling", body], ({ signal }) => api.analysis.preview({ body, signal }), {
    enabled: mayPreview && edits.length > 0
  })
  const action = useAction(
    () => relabel(edits),
    (left) => {
      const done = changed.filter(({ href }) => !left.some(({ host }) => host.href === href))
      if (done.length > 0) toast(`Relabelled ${hostsText(done)}.`)
      if (left.length === 0) onDone()
      else setHosts(left.map(({ host }) => host))
    }
  )
  const breaks = preview.data?.outcome === "break"
  return (
    <FormDialog
      title={`Relabel ${hostsText(hosts)}`}
      isWide
      onClose={onClose}
      action={action}
      submit={edits.length === 0 ? "Relabel" : `Relabel ${counted(edits.length, "host")}${breaks ? " anyway" : ""}`}
      isDangerous={breaks}
      isReady={edits.length > 0 && (!mayPreview || (preview.isSuccess && !preview.isFetching))}
    >
      <LabelPicker
        label="Labels to put on"
        placeholder="Search, such as env=prod"
        hint="Each takes the place of the host's label of the same key. Labels act at once, with no provision."
        value={labels}
        onChange={(chosen) => setLabels(onePerKey(chosen))}
      />
      {keys.length > 0 && (
        <div className="row loose" role="group" aria-label="Labels to take off">
          {keys.map((key) => (
            <Checkbox
              key={key}
              label={`Take off ${key}`}
              value={removed.includes(key)}
              onChange={(isOn) => setTicked(isOn ? [...removed, key] : removed.filter((other) => other !== key))}
            />
          ))}
        </div>
      )}
      <Gradually items={rows} first={5}>
        {(shown) => (
          <Table
            label="Labels of each host"
            rows={shown}
            keyOf={({ host }) => host.href}
            columns={[
              { name: "Host", cell: ({ host }) => <span className="nowrap">{nameOf(host)}</span> },
              { name: "Now", cell: ({ host }) => <Labels labels={host.labels} /> },
              {
                name: "After",
                cell: (row) =>
                  isChanged(row) ? <Labels labels={row.labels} /> : <span className="muted">No change</span>
              }
            ]}
          />
        )}
      </Gradually>
      {edits.length > 0 &&
        (mayPreview ? (
          <Loaded from={preview} waiting="Replaying recorded traffic…">
            {(found) => <Preview preview={found} />}
          </Loaded>
        ) : (
          <Notice tone="warn">Your roles do not show traffic, so there is no preview of what this would block.</Notice>
        ))}
      {action.data && action.data.length > 0 && (
        <Notice tone="bad">
          <strong>{counted(action.data.length, "host was", "hosts were")} not relabelled.</strong>
          {action.data.slice(0, 5).map(({ host, reason }) => (
            <p key={host.href}>
              {nameOf(host)}: {reason}
            </p>
          ))}
        </Notice>
      )}
    </FormDialog>
  )
}
