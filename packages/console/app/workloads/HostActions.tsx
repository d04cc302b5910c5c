import { KeyRound, Shield, Tags, Undo2, Unplug } from "lucide-react"
import { type ReactNode, useState } from "react"
import { useMay } from "../api/caller.js"
import { Button } from "../ui/Button.js"
import { ModeDialog } from "./ModeDialog.js"
import { PairDialog } from "./PairDialog.js"
import { QuarantineDialog, ReleaseDialog } from "./quarantine.js"
import { RelabelDialog } from "./RelabelDialog.js"
import { mayEdit, type Workload } from "./workload.js"

const actions = {
  relabel: { text: "Relabel", icon: Tags, Dialog: RelabelDialog },
  mode: { text: "Change mode", icon: Shield, Dialog: ModeDialog },
  pair: { text: "Pair its agent", icon: KeyRound, Dialog: PairDialog },
  quarantine: { text: "Quarantine", icon: Unplug, Dialog: QuarantineDialog },
  release: { text: "Release", icon: Undo2, Dialog: ReleaseDialog }
}

type Offer = readonly [action: keyof typeof actions, hosts: ReadonlyArray<Workload>]

interface Props {
  readonly hosts: ReadonlyArray<Workload>
  readonly onDone?: () => void
}

/** What can be done with one host or with several. A dialog keeps to the hosts as they were when it opened. */
export const HostActions = ({ hosts, onDone }: Props): ReactNode => {
  const may = useMay()
  const [open, setOpen] = useState<Offer | null>(null)
  const own = hosts.filter(mayEdit)
  const guarded = may("write", "quarantine") ? hosts : []
  const offers: ReadonlyArray<Offer> = [
    ["relabel", own],
    ["mode", own.some(({ managed }) => managed) ? own : []],
    ["pair", hosts.length === 1 && may("write", "pairing") ? own.filter(({ managed }) => !managed) : []],
    ["quarantine", guarded.filter(({ quarantine }) => !quarantine)],
    ["release", guarded.filter(({ quarantine }) => quarantine)]
  ]
  const Dialog = open && actions[open[0]].Dialog
  const finish = (): void => {
    setOpen(null)
    onDone?.()
  }
  return (
    <>
      {offers
        .filter(([, some]) => some.length > 0)
        .map((offer) => (
          <Button key={offer[0]} icon={actions[offer[0]].icon} onPress={() => setOpen(offer)}>
            {actions[offer[0]].text}
          </Button>
        ))}
      {open && Dialog && <Dialog hosts={open[1]} onClose={() => setOpen(null)} onDone={finish} />}
    </>
  )
}
