/** Reads a folder's files as one whole. It checks their form, and knows nothing of the org. */
import { Either, Predicate, Schema } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { parse } from "../../base/schema/parse.js"
import { readYaml, type YamlDocument } from "../../base/yaml/read.js"
import { quoted } from "../../base/yaml/write.js"
import {
  Owner,
  type Place,
  type PolicyFile,
  policyFileLimits,
  PolicyFileSpec,
  type Problem,
  TestHost,
  TestsSpec
} from "./model.js"
import { problemAt } from "./problems.js"
import { type Section, sections, singleName, titleOf, type Written } from "./sections.js"

type Path = InvalidInput["path"]

export interface Entry extends Written {
  readonly section: Section
  readonly name: string
  readonly placeOf: (path: Path) => Place
}

export type Placed<A> = A & { readonly place: Place }

export interface Source {
  readonly owner: string | undefined
  readonly labels: ReadonlyArray<Placed<{ readonly key: string; readonly value: string }>>
  readonly entries: ReadonlyArray<Entry>
  readonly hosts: ReadonlyMap<string, Placed<TestHost>>
  readonly expectations: ReadonlyArray<Placed<{ readonly text: string }>>
  readonly problems: ReadonlyArray<Problem>
}

const topKeys = Object.keys(PolicyFileSpec.fields)

const parseOwner = parse(Owner)
const parseValues = parse(Schema.Array(Schema.String))
const parseTests = parse(Schema.Struct({ ...TestsSpec.fields, hosts: Schema.Unknown }).pipe(Schema.partial))
const parseHost = parse(TestHost)

const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce<unknown>((holder, key) => (Predicate.isObject(holder) ? Reflect.get(holder, key) : undefined), value)

const portFields = new Set<unknown>(["services", "service", "ports", "port", "egressServices"])

/** The schema's complaint, or a better one for the slips that YAML invites. */
const reworded = ({ value, typedAt }: YamlDocument, path: Path, reason: string): string => {
  const found = valueAt(value, path)
  if (found === null && reason.startsWith("must be")) return "has no value"
  const isBare = typeof found === "number" || typeof found === "boolean"
  if (!isBare || !reason.includes("a string"))
    return reason.replace("a string", "text").replace("an object", "a mapping")
  const typed = typedAt(path) ?? found
  const fields = path.filter(Predicate.isString)
  const isPort = Number.isInteger(found) && portFields.has(fields.length > 2 ? fields.at(-1) : fields[0])
  if (isPort) return `has ${typed} where a protocol and a port belong, as in tcp/${typed}`
  return `has ${typed}, which YAML does not take for text. Write "${typed}", in quotes`
}

class SourceReader implements Source {
  owner: string | undefined
  readonly labels: Array<Source["labels"][number]> = []
  readonly entries: Array<Entry> = []
  readonly hosts = new Map<string, Placed<TestHost>>()
  readonly expectations: Array<Source["expectations"][number]> = []
  readonly problems: Array<Problem> = []
  private readonly seen = new Map<string, Place>();

  *add(file: string, document: YamlDocument): Paced<void> {
    const { value, lineAt } = document
    const placeOf = (path: Path): Place => ({ file, line: lineAt(path) })
    const refuse = (path: Path, reason: string): void => void this.problems.push({ ...placeOf(path), reason })

    /** The parsed part, or else undefined and a problem. */
    const accepted = <A>(subject: string, path: Path, parsed: Either.Either<A, InvalidInput>): A | undefined => {
      if (Either.isRight(parsed)) return parsed.right
      const whole = [...path, ...parsed.left.path]
      const reason = reworded(document, whole, parsed.left.reason)
      this.problems.push(problemAt(placeOf(whole), subject, { path: parsed.left.path, reason }))
      return undefined
    }

    const fieldsAt = (path: Path): Array<[string, unknown]> => {
      const mapping = valueAt(value, path)
      if (Predicate.isRecord(mapping)) return Object.entries(mapping)
      if (mapping !== undefined && mapping !== null)
        refuse(path, `\`${path.at(-1)}\` ${reworded(document, path, "must be a mapping of names")}`)
      return []
    }

    const isFirst = (subject: string, path: Path): boolean => {
      const first = this.seen.get(subject)
      if (first === undefined) this.seen.set(subject, placeOf(path))
      else refuse(path, `There is ${subject} in ${first.file}:${first.line} already`)
      return first === undefined
    }

    if (value === null) return
    if (!Predicate.isRecord(value))
      return refuse([], "A policy file must be a mapping of sections, such as `ruleSets:`")
    for (const key of Object.keys(value).filter((name) => !topKeys.includes(name))) {
      refuse([key], `There is no section ${quoted(key)}. The sections are ${topKeys.join(", ")}`)
    }
    if ("owner" in value && isFirst("an owner", ["owner"])) {
      this.owner = accepted("the owner", ["owner"], parseOwner(value["owner"])) ?? ""
    }
    for (const [key, given] of fieldsAt(["labels"])) {
      const values = accepted(`the label key ${quoted(key)}`, ["labels", key], parseValues(given)) ?? []
      for (const [index, text] of values.entries()) {
        yield void this.labels.push({ key, value: text, place: placeOf(["labels", key, index]) })
      }
    }
    for (const section of sections.filter(({ key }) => key in value)) {
      for (const [name, spec] of section.isSingle
        ? [[singleName, value[section.key]] as const]
        : fieldsAt([section.key])) {
        const [subject, path] = [titleOf(section, name), section.isSingle ? [section.key] : [section.key, name]]
        const written = accepted(subject, path, yield* section.parse(name, spec))
        if (written === undefined || !isFirst(subject, path)) continue
        yield void this.entries.push({ ...written, section, name, placeOf: (inner) => placeOf([...path, ...inner]) })
      }
    }
    const tests = "tests" in value ? accepted("the section `tests`", ["tests"], parseTests(value["tests"])) : undefined
    for (const [name, spec] of tests === undefined ? [] : fieldsAt(["tests", "hosts"])) {
      const [subject, path] = [`the test host ${quoted(name)}`, ["tests", "hosts", name]]
      const host = accepted(subject, path, parseHost(spec))
      yield void (host && isFirst(subject, path) && this.hosts.set(name, { ...host, place: placeOf(path) }))
    }
    for (const [index, text] of (tests?.expect ?? []).entries()) {
      yield void this.expectations.push({ text, place: placeOf(["tests", "expect", index]) })
    }
  }
}

const mebibytes = (length: number): string => `${length / 2 ** 20} MiB`

/** What is wrong with the size of these files, if anything. */
export const sizeProblem = (files: ReadonlyArray<PolicyFile>): Problem | undefined => {
  const { fileLength, totalLength } = policyFileLimits
  const long = files.find(({ content }) => content.length > fileLength)
  if (long) return { file: long.path, line: null, reason: `A file may hold at most ${mebibytes(fileLength)}` }
  const isTooMuch = files.length > policyFileLimits.files || lengthOf(files) > totalLength
  const reason = `A folder may hold at most ${policyFileLimits.files} files and ${mebibytes(totalLength)}`
  return isTooMuch ? { file: null, line: null, reason } : undefined
}

export const lengthOf = (files: ReadonlyArray<PolicyFile>): number =>
  files.reduce((sum, { content }) => sum + content.length, 0)

export function* readSource(files: ReadonlyArray<PolicyFile>): Paced<Source> {
  const reader = new SourceReader()
  const oversize = sizeProblem(files)
  if (oversize !== undefined) reader.problems.push(oversize)
  for (const { path, content } of oversize ? [] : files.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    const document = yield* readYaml(content)
    if (Either.isRight(document)) yield* reader.add(path, document.right)
    else reader.problems.push({ file: path, line: document.left.line, reason: document.left.message })
  }
  return reader
}
