/** Writes a version of the policy as files. Their bytes depend only on what the policy says. */
import { Either, JSONSchema } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { ensure } from "../../base/runtime/ensure.js"
import { atOnce, type Paced } from "../../base/runtime/pacing.js"
import { invalid } from "../../base/schema/parse.js"
import { readYaml } from "../../base/yaml/read.js"
import { linesOf, quoted } from "../../base/yaml/write.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { namerFor } from "../../policy/provisioning/namer.js"
import type { Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { labelKind } from "../../records/labels.js"
import { caught } from "../../records/notation/mistakes.js"
import { namedKinds, namesIn, outsideScope, prepareWorkloadNames } from "../../records/notation/Names.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { defaultOwner, type PolicyExport, type PolicyFile, PolicyFileSpec } from "./model.js"
import { ownershipId, ownershipKind } from "./ownership.js"
import { nameOf, type Section, sections, titleOf } from "./sections.js"
import { sizeProblem } from "./source.js"

const schemaPath = "policy.schema.json"

/** The second line of each exported file, by which a later export knows that it may replace the file. */
const exportMark = "# Exported by Firebreak."

/** Such a file can lie beside exported ones. Any other that an export did not write would say something twice. */
export const holdsOnlyTests = (content: string): boolean =>
  Either.match(atOnce(readYaml(content)), {
    onLeft: () => false,
    onRight: ({ value }) => Object.keys(value ?? {}).every((key) => key === "tests")
  })

/** The sections whose objects are each a file in a folder, since they are long, or are the work of different teams. */
const folders = new Map([
  ["ruleSets", "rulesets"],
  ["ipLists", "ip-lists"]
])

/** Whether an export into the folder wrote this file of it. One that lies elsewhere below it is another export's. */
export const wasExported = ({ path, content }: PolicyFile): boolean =>
  ["", ...folders.values()].includes(path.split(/[/\\]/).slice(0, -1).join("/")) &&
  content.split(/\r?\n/, 2)[1] === exportMark

const inOrder = <A>(entries: Iterable<readonly [string, A]>): Map<string, A> =>
  new Map([...entries].sort(([a], [b]) => (a < b ? -1 : 1)))

const fileOf = (path: string, content: object, depth: number): PolicyFile => {
  const head = `# yaml-language-server: $schema=${path.includes("/") ? "../" : "./"}${schemaPath}`
  return { path, content: `${[head, exportMark].concat(linesOf(content, depth)).join("\n")}\n` }
}

/** A file's name that every file system takes. Windows keeps some for devices. */
const slugOf = (name: string): string => {
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ["unnamed"]
  return words
    .join("-")
    .slice(0, 60)
    .replace(/^(con|prn|aux|nul|com\d|lpt\d)$/, "$1-1")
}

function* filesOf({ key, isSingle }: Section, specs: ReadonlyMap<string, unknown>): Paced<Array<PolicyFile>> {
  const folder = folders.get(key)
  const path = `${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}.yaml`
  if (specs.size === 0) return []
  if (folder === undefined) return [fileOf(path, { [key]: isSingle ? [...specs.values()][0] : specs }, 2)]
  const [files, counts] = [new Array<PolicyFile>(), new Map<string, number>()]
  for (const [name, spec] of specs) {
    const slug = slugOf(name)
    const count = (counts.get(slug) ?? 0) + 1
    counts.set(slug, count)
    yield void files.push(
      fileOf(`${folder}/${slug}${count === 1 ? "" : `_${count}`}.yaml`, { [key]: new Map([[name, spec]]) }, 3)
    )
  }
  return files
}

/** Why something that an object refers to cannot be written by a name that leads back to it. */
function* unnameable(reading: Reading, { kind }: Section, record: Stored): Paced<string | undefined> {
  const [names, namer] = [namesIn(reading.view), namerFor(reading)]
  for (const reference of kind.references(record)) {
    const noun = reference.kind.replaceAll("_", " ")
    if (!reading.view.resolves(reference)) return `refers to a ${noun} that has been deleted`
    const named = (["workload", "service", "virtualService", "virtualServer"] as const).find(
      (key) => namedKinds[key].name === reference.kind
    )
    if (named === undefined) continue
    if (namedKinds[named] === workloads.kind) yield* prepareWorkloadNames(reading.view)
    const name = namer.name(named, reference.id)
    if (name === outsideScope) return `refers to a ${noun} outside your scope`
    if (Either.isLeft(caught(() => names[named].find(name)))) {
      return `refers to the ${noun} ${quoted(name)}, but several have that name`
    }
  }
  return undefined
}

/** Without a name, it is the one owner that the org has. */
const ownerIn = (view: View, given: string | undefined): OrRefusal<string> => {
  const owners = [
    ...new Set(
      view
        .table(ownershipKind)
        .allLive()
        .map(({ owner }) => owner)
    )
  ].sort()
  if (given !== undefined || owners.length <= 1) return Either.right(given ?? owners[0] ?? defaultOwner)
  return invalid("owner", `is required, since the org has several: ${owners.join(", ")}`)
}

const mostNamed = 10

/** All that the caller may read in the reading's version of the policy, apart from what other owners' files hold. */
export function* exportPolicy(reading: Reading, given: string | undefined): Paced<OrRefusal<PolicyExport>> {
  const { view } = reading
  const chosen = ownerIn(view, given)
  if (Either.isLeft(chosen)) return Either.left(chosen.left)
  const [owner, namer] = [chosen.right, namerFor(reading)]
  const [files, refusals, labels] = [new Array<PolicyFile>(), new Set<string>(), new Map<string, Set<string>>()]
  let [numObjects, numOwnedElsewhere] = [0, 0]
  for (const section of sections) {
    const { kind, resource, namedAs } = section
    const specs = new Map<string, unknown>()
    for (const record of view.table(kind).allLive().map(kind.settled)) {
      yield
      if (resource.definition.isBuiltIn?.(record) || !resource.may(reading, "read", record)) continue
      const ownership = view.table(ownershipKind).get(ownershipId({ kind: kind.name, id: record.id }))
      if (ownership !== undefined && ownership.owner !== owner) {
        numOwnedElsewhere++
        continue
      }
      const name = nameOf(record)
      const isRepeated = namedAs !== undefined && Either.isLeft(caught(() => namesIn(view)[namedAs].find(name)))
      const flaw = isRepeated ? "is not the only one of that name" : yield* unnameable(reading, section, record)
      if (flaw !== undefined) refusals.add(`${titleOf(section, name)} ${flaw}`)
      specs.set(name, section.write(namer, record))
      for (const reference of kind.references(record)) {
        const label = reference.kind === labelKind.name ? view.table(labelKind).get(reference.id) : undefined
        if (label !== undefined) ensure(labels, label.key, () => new Set()).add(label.value)
      }
    }
    numObjects += specs.size
    for (const file of yield* filesOf(section, inOrder(specs))) files.push(file)
  }
  const values = inOrder(Array.from(labels, ([key, some]) => [key, [...some].sort()]))
  const all = [
    fileOf("owner.yaml", { owner }, 1),
    ...(labels.size === 0 ? [] : [fileOf("labels.yaml", { labels: values }, 2)]),
    ...files
  ]
  const oversize = sizeProblem(all)
  if (oversize !== undefined) refusals.add(`${oversize.file ?? "it"} would be too large. ${oversize.reason}`)
  if (refusals.size > 0) {
    const more = refusals.size > mostNamed ? `; and ${refusals.size - mostNamed} more` : ""
    return illegal(
      "not_exportable",
      `The policy cannot be written by name: ${[...refusals].slice(0, mostNamed).join("; ")}${more}`
    )
  }
  const schema = { path: schemaPath, content: `${JSON.stringify(JSONSchema.make(PolicyFileSpec), null, 2)}\n` }
  return Either.right({ owner, files: [...all, schema], numObjects, numOwnedElsewhere })
}
