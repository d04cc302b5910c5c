import { type ReactNode, useEffect, useState } from "react"
import { useMay } from "../api/caller.js"
import { api, type Reply } from "../api/client.js"
import { messageOf } from "../api/problems.js"
import { queryClient, useAction, useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { FormDialog } from "../ui/Dialog.js"
import { counted, formatMoment, formatNumber } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { modes, WorkloadLink } from "../ui/marks.js"
import { Failure, Notice } from "../ui/states.js"
import { toast } from "../ui/toasts.js"
import { referencesTo } from "./workload.js"

type Host = Reply<"enforcement", "status">["hosts"][number]
type Trial = Host & { readonly revert: NonNullable<Host["revert"]> }

const mostListed = 1000

const modeText = (mode: Host["mode"]): string => modes[mode].text.toLowerCase()

const confirm = async (trials: ReadonlyArray<Pick<Host, "workload">>, force: boolean) => {
  const workloads = referencesTo(trials.map(({ workload }) => workload))
  const { hosts } = await api.enforcement.confirm({ body: { workloads, force } })
  const kept = hosts.filter(({ is_confirmed }) => is_confirmed).length
  if (kept > 0) toast(`Confirmed the mode of ${counted(kept, "host")}.`)
  if (hosts.length < trials.length)
    toast(`${counted(trials.length - hosts.length, "trial")} had ended already.`, "warn")
  return hosts.filter(({ is_confirmed }) => !is_confirmed)
}

/** A revert is an ordinary change of mode, which would also undo one that a colleague has confirmed since. */
const revert = async ({ workload: { href, name }, revert: { mode, at } }: Trial): Promise<void> => {
  const workloads = [{ href }]
  const [now] = (await api.enforcement.status({ body: { workloads } })).hosts
  if (now?.revert?.at !== at) return toast(`That trial of ${name} had ended already, so nothing was changed.`, "warn")
  const [host] = (await api.enforcement.enforce({ body: { workloads, mode } })).hosts
  if (host?.outcome === "refused")
    throw new Error(`The guard refuses to revert ${name}. ${host.objections.map(({ reason }) => reason).join(". ")}`)
  toast(`${name} is back in ${modeText(mode)} mode.`)
}

/** The server takes a moment to revert, and a timer cannot be set further ahead than some weeks. */
const [graceMillis, longestWaitMillis] = [2000, 86_400_000]

/** Reads the screen again once the first trial has run out. */
const useRefreshAfter = (time: string | undefined): void =>
  useEffect(() => {
    const millis = time === undefined ? Infinity : Math.max(0, Date.parse(time) - Date.now())
    if (millis > longestWaitMillis) return undefined
    const timer = setTimeout(() => void queryClient.invalidateQueries(), millis + graceMillis)
    return () => clearTimeout(timer)
  }, [time])

/** Those of the trials that the caller may confirm: all of them, or else those that the caller started. */
const useConfirmable = (
  trials: ReadonlyArray<Trial>,
  choice: { readonly all?: true },
  enabled: boolean
): Array<Trial> => {
  const body = { ...choice, dry_run: true }
  const { data } = useRead(["confirmable", body], ({ signal }) => api.enforcement.confirm({ body, signal }), {
    enabled
  })
  const hrefs = new Set(data?.hosts.map(({ workload }) => workload.href))
  return trials.filter(({ workload }) => hrefs.has(workload.href))
}

/** The modes that will revert unless they are confirmed: all of them, or that of one host. */
export const Trials = ({ of }: { readonly of?: { readonly href: string } }): ReactNode => {
  const may = useMay()
  const body = { workloads: of && referencesTo([of]), max_results: mostListed }
  const status = useRead(["trials", body], ({ signal }) => api.enforcement.status({ body, signal }))
  const trials = status.data?.hosts.filter((host): host is Trial => host.revert !== null) ?? []
  const isOffered = trials.length > 0 && may("write", "workloads")
  const changeable = useConfirmable(trials, { all: true }, isOffered)
  // One press must not end a trial that a colleague is still watching.
  const own = useConfirmable(trials, {}, isOffered && of === undefined)
  const [untried, setUntried] = useState<ReadonlyArray<Host>>([])
  const keep = useAction((some: ReadonlyArray<Trial>) => confirm(some, false), setUntried)
  const insist = useAction(() => confirm(untried, true), setUntried)
  const undo = useAction(revert)
  useRefreshAfter(trials.map((trial) => trial.revert.at).toSorted()[0])

  if (status.error) return <Failure error={status.error} onRetry={status.refetch} />
  if (status.data === undefined || trials.length === 0) return null
  const error = keep.error ?? undo.error
  return (
    <>
      <Notice tone="accent">
        <div className="stack tight">
          <div className="row spread trials-head">
            <strong>
              {of ? "Its mode is on trial." : `${counted(status.data.total, "host is", "hosts are")} on trial.`}
            </strong>
            {own.length > 1 && (
              <Button isPending={keep.isPending} onPress={() => keep.mutate(own)}>
                Confirm the {formatNumber(own.length)} that you started
              </Button>
            )}
          </div>
          <Gradually items={trials} first={3}>
            {(shown) =>
              shown.map((trial) => (
                <div
                  key={trial.workload.href}
                  className="row spread"
                  role="group"
                  aria-label={`Trial of ${trial.workload.name}`}
                >
                  <span>
                    {of ? "It" : <WorkloadLink workload={trial.workload} />} returns from {modeText(trial.mode)} to{" "}
                    {modeText(trial.revert.mode)} on {formatMoment(trial.revert.at)}.
                    {!trial.is_applied && " Its agent has not applied the mode yet."}
                  </span>
                  {changeable.includes(trial) && (
                    <span className="row">
                      <Button onPress={() => undo.mutate(trial)}>Revert now</Button>
                      <Button onPress={() => keep.mutate([trial])}>Confirm</Button>
                    </span>
                  )}
                </div>
              ))
            }
          </Gradually>
        </div>
      </Notice>
      {error && <Notice tone="bad">{messageOf(error)}</Notice>}
      {untried.length > 0 && (
        <FormDialog
          title="Confirm a mode that has not been tried?"
          onClose={() => setUntried([])}
          action={insist}
          submit="Confirm anyway"
          isDangerous
        >
          <p>
            {untried.length === 1 ? `${untried[0]?.workload.name} has` : `${counted(untried.length, "host")} have`} not
            applied the mode yet, so nothing shows that it is safe. Once it is confirmed, it will not revert.
          </p>
        </FormDialog>
      )}
    </>
  )
}
