import { eachIn, inField, mistake } from "../../records/notation/mistakes.js"
import type { Namer, Names } from "../../records/notation/Names.js"
import type { AssertionSpec } from "../../records/notation/object-specs.js"
import { describedIn, type ObjectNotation } from "../../records/notation/objects.js"
import {
  oneOrList,
  readPorts,
  readSelector,
  unless,
  unlessEmpty,
  writePorts,
  writeSelector
} from "../../records/notation/terms.js"
import type { AssertionInput } from "../assertions/model.js"

type Hosts = NonNullable<AssertionInput["sources"]>

const readHosts = (names: Names, field: string, hosts: AssertionSpec["from"]): Hosts =>
  inField(field, () =>
    (hosts === "all" ? [] : readSelector(names, hosts)).map(({ label, exclusion }) => {
      if (label === undefined)
        throw mistake("may not name a label group, since a change to it would change the assertion")
      return { label, exclusion }
    })
  )

const writeHosts = (namer: Namer, hosts: Hosts = []): AssertionSpec["from"] =>
  hosts.length === 0 ? "all" : writeSelector(namer, hosts)

export const assertionNotation: ObjectNotation<AssertionSpec, AssertionSpec, AssertionInput> = {
  read: (names, spec) => ({
    ...describedIn(spec),
    enabled: spec.enabled ?? true,
    reaches: spec.reaches,
    sources: readHosts(names, "from", spec.from),
    destinations: readHosts(names, "to", spec.to),
    services: eachIn("services", spec.services, readPorts)
  }),
  write: (namer, assertion) => {
    const services = unlessEmpty(assertion.services)?.map(writePorts)
    return {
      ...describedIn(assertion),
      from: writeHosts(namer, assertion.sources),
      reaches: assertion.reaches,
      to: writeHosts(namer, assertion.destinations),
      services: services && oneOrList(services),
      enabled: unless(assertion.enabled, true)
    }
  }
}
