import { ArrowLeftRight, ListMinus } from "lucide-react"
import { type ReactNode, useState } from "react"
import { useRead } from "../api/queries.js"
import { Button, LinkButton } from "../ui/Button.js"
import { Checkbox } from "../ui/fields.js"
import { verdicts } from "../ui/marks.js"
import { Page } from "../ui/Page.js"
import { Picker } from "../ui/Picker.js"
import { Loaded } from "../ui/states.js"
import { oneOf, useUrlState } from "../ui/url.js"
import { Flows } from "./Flows.js"
import { alternativesOf, readTerms, searchEnds, searchServices, servicesOf, type Term, writeTerms } from "./terms.js"
import { useWindow, WindowFields } from "./window.js"

const fields = {
  from: { label: "Sources", placeholder: "Any label, host or address", search: searchEnds },
  to: { label: "Destinations", placeholder: "Any label, host or address", search: searchEnds },
  on: { label: "Services", placeholder: "Any service, port or program", search: searchServices },
  notFrom: { label: "Except sources", placeholder: "None", search: searchEnds },
  notTo: { label: "Except destinations", placeholder: "None", search: searchEnds },
  notOn: { label: "Except services", placeholder: "None", search: searchServices }
}
type Field = keyof typeof fields

const [included, excluded] = [
  ["from", "to", "on"],
  ["notFrom", "notTo", "notOn"]
] as const

export default function TrafficPage(): ReactNode {
  const [url, setUrl] = useUrlState<Field | "either" | "verdicts">()
  const dates = useWindow()
  const [isExcluding, setExcluding] = useState(false)
  const written = [...included, ...excluded].map((field) => [field, url[field]] as const)
  const terms = useRead(
    ["flow terms", written],
    async () => new Map(await Promise.all(written.map(async ([field, ids]) => [field, await readTerms(ids)] as const))),
    { keepsLast: true }
  )
  const termsOf = (field: Field): ReadonlyArray<Term> => terms.data?.get(field) ?? []
  const chosen = (url.verdicts ?? "").split(",").flatMap((verdict) => oneOf(verdicts, verdict) ?? [])
  const showsExcluded = isExcluding || excluded.some((field) => url[field])

  return (
    <Page
      title="Traffic"
      lead="What hosts have reported and logs have recorded, with the verdict at the time."
      actions={Object.keys(url).length > 0 && <LinkButton to="/traffic">Clear the search</LinkButton>}
    >
      <div className="card stack" role="search" aria-label="Flows">
        <div className="columns flow-search">
          {[...included, ...(showsExcluded ? excluded : [])].map((field) => (
            <Picker<Term>
              key={field}
              {...fields[field]}
              searchKey={["flow terms", field]}
              describe={(term) => term}
              value={termsOf(field)}
              onChange={(picked) => setUrl({ [field]: writeTerms(picked.map(({ id }) => id)) })}
            />
          ))}
        </div>
        <div className="filters flow-limits">
          <WindowFields />
          <div className="field" role="group" aria-label="Verdicts">
            <span className="name">Only these verdicts</span>
            <div className="row">
              {Object.entries(verdicts).map(([verdict, { text }]) => (
                <Checkbox
                  key={verdict}
                  label={text}
                  value={chosen.some((each) => each === verdict)}
                  onChange={(isOn) =>
                    setUrl({
                      verdicts: (isOn ? [...chosen, verdict] : chosen.filter((each) => each !== verdict)).join()
                    })
                  }
                />
              ))}
            </div>
          </div>
          <div className="row">
            {url.from && url.to && (
              <Checkbox
                label="Either end is enough"
                value={url.either !== undefined}
                onChange={(isOn) => setUrl({ either: isOn ? "yes" : undefined })}
              />
            )}
            {(url.from || url.to) && (
              <Button
                variant="quiet"
                icon={ArrowLeftRight}
                onPress={() => setUrl({ from: url.to, to: url.from, notFrom: url.notTo, notTo: url.notFrom })}
              >
                Swap ends
              </Button>
            )}
            {!showsExcluded && (
              <Button variant="quiet" icon={ListMinus} onPress={() => setExcluding(true)}>
                Leave some out
              </Button>
            )}
          </div>
        </div>
      </div>
      <Loaded from={terms}>
        {() => (
          <Flows
            query={{
              ...dates,
              sources: { include: alternativesOf(termsOf("from")), exclude: alternativesOf(termsOf("notFrom")) },
              destinations: { include: alternativesOf(termsOf("to")), exclude: alternativesOf(termsOf("notTo")) },
              sources_destinations_query_op: url.either && url.from && url.to ? "or" : "and",
              services: { include: servicesOf(termsOf("on")), exclude: servicesOf(termsOf("notOn")) },
              policy_decisions: chosen
            }}
          />
        )}
      </Loaded>
    </Page>
  )
}
