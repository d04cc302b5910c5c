import { type ReactNode, useState } from "react"
import { useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { statusOf } from "../api/problems.js"
import { useAction } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { Dialog, FormDialog } from "../ui/Dialog.js"
import { formatMoment } from "../ui/format.js"
import { LabelPicker, onePerKey } from "../ui/LabelPicker.js"
import { Copyable, type Label, Labels } from "../ui/marks.js"
import { Facts } from "../ui/Page.js"
import { Notice } from "../ui/states.js"
import { type HostsProps, nameOf, referencesTo } from "./workload.js"

/** Makes a key for the first of `hosts`, or without one for a new host. */
export const PairDialog = ({ hosts: [host], onClose, onDone }: HostsProps): ReactNode => {
  const needsLabels = !useMay()("write", "pairing", "everywhere") && host === undefined
  const [labels, setLabels] = useState<ReadonlyArray<Label>>([])
  const action = useAction(() =>
    api.pairingKeys
      .create({ body: host ? { workload: { href: host.href } } : { labels: referencesTo(labels) } })
      .catch((error: unknown) => {
        throw needsLabels && statusOf(error) === 403 ? new Error("These labels lie outside your scope") : error
      })
  )
  const title = host ? `Pair ${nameOf(host)}` : "Pair a host"
  if (action.data === undefined) {
    return (
      <FormDialog
        title={title}
        onClose={onClose}
        action={action}
        fields={["labels"]}
        submit="Make a pairing key"
        isReady={!needsLabels || labels.length > 0}
      >
        <p>
          You get a line to paste on the host. It works once, within a day.{" "}
          {host
            ? "The host becomes this workload, with its labels and its flows."
            : "The host starts in visibility only, which blocks nothing."}
        </p>
        {!host && (
          <LabelPicker
            label="Labels of the host"
            name="labels"
            placeholder="Search, such as app=shop"
            hint={needsLabels ? "They must put the host inside your scope." : "You can also label it later."}
            value={labels}
            onChange={(chosen) => setLabels(onePerKey(chosen))}
          />
        )}
      </FormDialog>
    )
  }
  const { command, install_command, expires_at, warning, labels: given } = action.data
  return (
    <Dialog key="made" title={title} onClose={onDone}>
      {warning && <Notice tone="warn">{warning}.</Notice>}
      {install_command ? (
        <>
          <p>
            Paste this into a root shell on the host, which needs Node and nftables. It installs, pairs and starts the
            agent. The key is shown only this once.
          </p>
          <Copyable what="the line that installs the agent" text={install_command} />
          <p>Or, if the host has the agent, paste this and then start it.</p>
        </>
      ) : (
        <p>
          Paste this into a root shell on a host that has the agent, and then start it. The key is shown only this once.
        </p>
      )}
      <Copyable what="the line to paste" text={command} />
      <Facts facts={{ Labels: <Labels labels={given} />, "Works until": formatMoment(expires_at) }} />
      <div className="row end">
        <Button variant="primary" autoFocus onPress={onDone}>
          Done
        </Button>
      </div>
    </Dialog>
  )
}
