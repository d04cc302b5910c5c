import { type ReactNode, useState } from "react"
import { api, type Reply } from "../api/client.js"
import { useAction, useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { FormDialog } from "../ui/Dialog.js"
import { TextField } from "../ui/fields.js"
import { counted, formatNumber } from "../ui/format.js"
import { Time } from "../ui/marks.js"
import { Loaded, Notice } from "../ui/states.js"
import { toast } from "../ui/toasts.js"
import { HostNames, type HostsProps, hostsText, nameOf, referencesTo, type Workload } from "./workload.js"

export const QuarantineDialog = ({ hosts, onClose, onDone }: HostsProps): ReactNode => {
  const [reason, setReason] = useState("")
  const settings = useRead(["responders"], ({ signal }) => api.quarantine.getSettings({ signal }))
  const action = useAction(
    () => api.quarantine.quarantine({ body: { workloads: referencesTo(hosts), reason } }),
    (result) => {
      const open = result.hosts.flatMap(({ unblocked_addresses }) => unblocked_addresses)
      toast(`Quarantined ${hostsText(hosts)}.`)
      if (open.length > 0)
        toast(
          `Peers do not block ${counted(open.length, "address", "addresses")} that other workloads have too.`,
          "warn"
        )
      onDone()
    }
  )
  const agentless = hosts.filter(({ managed }) => !managed)
  return (
    <FormDialog
      title={`Quarantine ${hostsText(hosts)}`}
      onClose={onClose}
      action={action}
      fields={["reason"]}
      submit={`Quarantine ${counted(hosts.length, "host")}`}
      isDangerous
    >
      <HostNames hosts={hosts} />
      <p>
        A quarantined host is cut off at once, in any mode, and its open connections end. Every host with an agent
        blocks it too, until it is released.
      </p>
      <Loaded from={settings}>
        {({ responders }) =>
          responders.length === 0 ? (
            <Notice tone="warn">
              No responders are set, so nobody can log in to it over the network. <code>firebreak responders</code> sets
              them.
            </Notice>
          ) : (
            <p>
              These responders can still reach it: <span className="mono">{responders.slice(0, 10).join(", ")}</span>
              {responders.length > 10 && ` and ${formatNumber(responders.length - 10)} more`}
            </p>
          )
        }
      </Loaded>
      {agentless.length > 0 && (
        <Notice tone="warn">
          {hostsText(agentless)} {agentless.length === 1 ? "has" : "have"} no agent, and can still reach whatever has
          none.
        </Notice>
      )}
      <TextField
        label="Reason"
        name="reason"
        placeholder="Such as a ticket's number"
        value={reason}
        onChange={setReason}
        isRequired
        autoFocus
      />
    </FormDialog>
  )
}

export const ReleaseDialog = ({ hosts, onClose, onDone }: HostsProps): ReactNode => {
  const action = useAction(
    () => api.quarantine.release({ body: { workloads: referencesTo(hosts) } }),
    () => {
      toast(`Released ${hostsText(hosts)}.`)
      onDone()
    }
  )
  return (
    <FormDialog
      title={`Release ${hostsText(hosts)}`}
      onClose={onClose}
      action={action}
      submit={`Release ${counted(hosts.length, "host")}`}
      isDangerous
    >
      <p>A released host is back on the network at once, under its mode and the active policy.</p>
      {hosts.slice(0, 10).map((host) => (
        <p key={host.href} className="host-names">
          <strong>{nameOf(host)}</strong> was quarantined for: {host.quarantine?.reason}
        </p>
      ))}
      {hosts.length > 10 && <p className="muted">and {formatNumber(hosts.length - 10)} more</p>}
    </FormDialog>
  )
}

type State = Reply<"quarantine", "status">["hosts"]["listed"][number]["state"]

const states: Readonly<Record<State, string>> = {
  applied: "Its agent has applied that.",
  pending: "Its agent has not reported yet that it has applied that.",
  failed: "Its agent could not apply that.",
  offline: "Its agent is not being heard, so only its peers are known to block it.",
  suspended: "Its agent is suspended, so only its peers block it.",
  limited: "Its agent can carry that out only in part.",
  unpaired: "Its agent has been unpaired.",
  unmanaged: "It has no agent, so only its peers block it."
}

/** Why a host is quarantined, and how far that is in force. */
export const QuarantineNotice = ({ workload: { href, quarantine } }: { readonly workload: Workload }): ReactNode => {
  const status = useRead(
    ["quarantine", href],
    ({ signal }) => api.quarantine.status({ body: { workloads: [{ href }], max_results: 1 }, signal }),
    { enabled: quarantine !== undefined }
  )
  return (
    quarantine && (
      <Notice tone="bad">
        <strong>
          Quarantined <Time at={quarantine.since} />:
        </strong>{" "}
        {quarantine.reason}
        <Loaded from={status}>
          {({ hosts, peers }) => (
            <div className="row spread">
              <span>
                {hosts.listed.map(({ state, unblocked_addresses: open }) =>
                  open.length === 0
                    ? states[state]
                    : `${states[state]} Peers do not block ${open.join(", ")}, which another workload has too.`
                )}{" "}
                It is in force at {formatNumber(peers.counts.applied)} of {counted(peers.total, "peer")}.
              </span>
              {!(hosts.is_done && peers.is_done) && (
                <Button isPending={status.isFetching} onPress={() => void status.refetch()}>
                  Check again
                </Button>
              )}
            </div>
          )}
        </Loaded>
      </Notice>
    )
  )
}
