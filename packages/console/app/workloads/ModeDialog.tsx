import { type ReactNode, useState } from "react"
import { api, type Body } from "../api/client.js"
import { useAction, useRead } from "../api/queries.js"
import { FormDialog } from "../ui/Dialog.js"
import { Checkbox, Select } from "../ui/fields.js"
import { counted } from "../ui/format.js"
import { modes } from "../ui/marks.js"
import { Loaded, Notice } from "../ui/states.js"
import { toast } from "../ui/toasts.js"
import { type Finding, Findings } from "./Findings.js"
import { type HostsProps, hostsText, referencesTo } from "./workload.js"

type Mode = keyof typeof modes

export const modeNames = {
  full: modes.full.text,
  selective: modes.selective.text,
  visibility_only: modes.visibility_only.text,
  idle: modes.idle.text
}

const effects: Readonly<Record<Mode, string>> = {
  full: "Blocks all that no rule allows.",
  selective: "Blocks only what a deny rule or a boundary names.",
  visibility_only: "Records traffic, and blocks nothing.",
  idle: "Leaves the host's firewall alone."
}

const strictness: Readonly<Record<Mode, number>> = { full: 2, selective: 1, visibility_only: 0, idle: 0 }

const trials = {
  never: "Never",
  minutes: "After 10 minutes",
  hour: "After 1 hour",
  day: "After 1 day",
  week: "After 1 week"
}
const trialSeconds = { never: null, minutes: 600, hour: 3600, day: 86_400, week: 604_800 }

const objectionsIn = (findings: ReadonlyArray<Finding>): string =>
  JSON.stringify(
    findings
      .flatMap(({ workload, objections, lost_traffic }) => [
        ...objections.map(({ cause }) => `${workload.href} ${cause}`),
        ...lost_traffic.map(({ direction, peer, proto, port }) =>
          JSON.stringify([workload.href, direction, peer, proto, port])
        )
      ])
      .toSorted()
  )

/** Force overrides every objection, so it is used only while they are the ones that were shown. */
const enforce = async (
  terms: Omit<Body<"enforcement", "enforce">, "workloads">,
  shown: ReadonlyArray<Finding>
): Promise<ReadonlyArray<Finding>> => {
  const body = { ...terms, workloads: referencesTo(shown.map(({ workload }) => workload)) }
  if (terms.force) {
    const { hosts } = await api.enforcement.enforce({ body: { ...body, dry_run: true } })
    if (objectionsIn(hosts) !== objectionsIn(shown))
      throw new Error("The guard's objections have changed, so no mode was changed. Read them again")
  }
  return (await api.enforcement.enforce({ body })).hosts
}

export const ModeDialog = ({ hosts, onClose, onDone }: HostsProps): ReactNode => {
  const [mode, setMode] = useState<Mode>(
    hosts.every(({ managed, enforcement_mode }) => !managed || enforcement_mode === "full") ? "visibility_only" : "full"
  )
  const [trial, setTrial] = useState<keyof typeof trials>("never")
  // An override holds for the objections that were on the screen when it was ticked.
  const [overridden, setOverridden] = useState<string | null>(null)
  const force = overridden !== null
  const body = { workloads: referencesTo(hosts), mode, force, dry_run: true }
  const check = useRead(["guard", body], ({ signal }) => api.enforcement.enforce({ body, signal }), { keepsLast: true })
  const findings = check.data?.hosts ?? []
  const shownObjections = objectionsIn(findings)
  if (force && check.data && overridden !== shownObjections) setOverridden(null)
  // A host that is on trial in this mode gets the new time.
  const going = findings.filter(
    ({ outcome, revert }) => outcome === "changed" || (outcome === "unchanged" && revert !== null && trial !== "never")
  )
  const doubted = findings.filter(
    ({ objections }) => objections.length > 0 && !objections.some(({ cause }) => cause === "unmanaged")
  )
  const loosened = going.filter(({ former_mode }) => strictness[former_mode] > strictness[mode])
  const inMode = `in ${modeNames[mode].toLowerCase()} mode`
  const action = useAction(
    () => enforce({ mode, force, revert_after_seconds: trialSeconds[trial] }, going),
    (results) => {
      const done = results.filter(({ outcome }) => outcome !== "refused").length
      if (done > 0) toast(`Put ${counted(done, "host")} ${inMode}${trial === "never" ? "" : ", on trial"}.`)
      if (done === results.length) onDone()
    }
  )
  const refused = action.data?.filter(({ outcome }) => outcome === "refused").length ?? 0
  const chooseMode = (chosen: Mode): void => {
    setMode(chosen)
    setOverridden(null)
  }
  return (
    <FormDialog
      title={`Change the mode of ${hostsText(hosts)}`}
      isWide
      onClose={onClose}
      action={action}
      submit={going.length === 0 ? "Change mode" : `Put ${counted(going.length, "host")} ${inMode}`}
      isDangerous={force || loosened.length > 0}
      isReady={going.length > 0 && !check.isFetching && !check.isError}
    >
      <div className="columns">
        <Select label="Mode" hint={effects[mode]} options={modeNames} value={mode} onChange={chooseMode} />
        <Select
          label="Revert unless confirmed"
          hint="With a time, a mistake that shuts you out mends itself."
          options={trials}
          value={trial}
          onChange={setTrial}
        />
      </div>
      <Loaded from={check} waiting="Replaying recorded traffic…">
        {() => (
          <div className="stack" aria-busy={check.isPlaceholderData}>
            <Findings findings={findings} />
            {loosened.length > 0 && !check.isPlaceholderData && (
              <Notice tone="warn">
                {counted(loosened.length, "host")} would let through traffic that is blocked now.
              </Notice>
            )}
            {doubted.length > 0 && (
              <Checkbox
                label={`Override the guard for ${counted(doubted.length, "host")}. The audit trail keeps its objections.`}
                value={force}
                onChange={(isOn) => setOverridden(isOn ? shownObjections : null)}
              />
            )}
          </div>
        )}
      </Loaded>
      {refused > 0 && (
        <Notice tone="bad">The guard checked again, and has now refused {counted(refused, "host")}.</Notice>
      )}
    </FormDialog>
  )
}
