/** What sets apart each kind of object that files can hold. Reading, planning and exporting all go by this one table. */
import { Either, type Schema } from "effect"
import type { InvalidInput, OrRefusal } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { sameData } from "../../base/runtime/sameData.js"
import type { Id } from "../../base/schema/ids.js"
import { under } from "../../base/schema/parse.js"
import { checkLists, parseInSlices } from "../../base/schema/slices.js"
import { quoted } from "../../base/yaml/write.js"
import { boundaries } from "../../policy/boundaries/Boundaries.js"
import { firewallSettings } from "../../policy/firewall-settings/Firewall.js"
import { ipLists } from "../../policy/ip-lists/IpLists.js"
import { labelGroups } from "../../policy/label-groups/LabelGroups.js"
import { ruleSets } from "../../policy/rule-sets/RuleSets.js"
import { secureConnectGateways } from "../../policy/secure-connect-gateways/SecureConnectGateways.js"
import { services } from "../../policy/services/Services.js"
import { discoveredVirtualServers, virtualServers } from "../../policy/virtual-servers/VirtualServers.js"
import { virtualServices } from "../../policy/virtual-services/VirtualServices.js"
import type { Kind, Stored } from "../../records/catalog/Kind.js"
import { checkRanges } from "../../records/ip-ranges.js"
import { byFields, type Cutter, cutters } from "../../records/notation/differences.js"
import { caught } from "../../records/notation/mistakes.js"
import { BoundarySpec } from "../../records/notation/model.js"
import type { NamedKind, Namer, Names } from "../../records/notation/Names.js"
import {
  AssertionSpec,
  FirewallSettingsSpec,
  IpListSpec,
  LabelGroupSpec,
  RuleSetSpec,
  SecureConnectGatewaySpec,
  ServiceSpec,
  VirtualServerSpec,
  VirtualServiceSpec
} from "../../records/notation/object-specs.js"
import {
  firewallSettingsNotation,
  ipListNotation,
  labelGroupNotation,
  labelsCarriedBy,
  placeOfAddress,
  readListener,
  ruleSetNotation,
  secureConnectGatewayNotation,
  serviceNotation,
  virtualServerNotation,
  virtualServiceNotation
} from "../../records/notation/objects.js"
import { boundaryNotation } from "../../records/notation/rules.js"
import type { Collection } from "../../records/policy-versions.js"
import type { DiscoveredVirtualServer, VirtualServer } from "../../records/virtual-servers.js"
import type { Action } from "../../store/access/roles.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import type { Resource } from "../../store/resources/Resource.js"
import { assertions } from "../assertions/Assertions.js"
import { assertionNotation } from "./assertions.js"
import { ruleSetPatch } from "./rule-ids.js"
import { checkAssertion, checkRuleSet, checkService, checkSides } from "./traps.js"

type Path = InvalidInput["path"]

/** An object as the files want it, with its names resolved. */
export interface Wanted {
  /** To compare with a stored form. */
  readonly fields: object
  /** Writes it to the draft. A new object whose kind has random ids takes `drawnId`, so that each try makes the same. */
  write(tx: Transaction, drawnId: Id | undefined): Paced<OrRefusal<Stored>>
}

/** An object as one of the files has it. */
export interface Written {
  readonly labels: ReadonlyArray<readonly [key: string, value: string]>
  /** The objects of its own section that it refers to. */
  readonly needs: ReadonlyArray<string>
  resolve(tx: Transaction, names: Names, stored: Stored | undefined): Paced<OrRefusal<Wanted>>
  /** Where the file has what a refusal of the resolved object is about. */
  pathOf(path: Path): Path
}

export interface Section {
  /** The section's key in a file. */
  readonly key: string
  readonly noun: string
  readonly kind: Kind
  /** Null for assertions, which have no draft and no versions. */
  readonly collection: Collection | null
  /** What other objects name it as. */
  readonly namedAs: NamedKind | "labelGroup" | undefined
  /** An org has exactly one, which has no name and is never deleted. */
  readonly isSingle: boolean
  readonly cutter: Cutter<object>
  readonly resource: {
    may(reading: Reading, action: Action, record: Stored): boolean
    delete(tx: Transaction, id: Id): OrRefusal<void>
    readonly definition: { isBuiltIn?(record: Stored): boolean }
  }
  parse(name: string, value: unknown): Paced<Either.Either<Written, InvalidInput>>
  write(namer: Namer, record: Stored): unknown
}

interface Definition<Spec, Long, Read, A extends Stored, Fields, Input, F, Details> extends Partial<
  Pick<Section, "namedAs" | "isSingle">
> {
  readonly key: string
  readonly noun: string
  readonly collection: Collection | null
  readonly resource: Resource<A, Fields, Input, F, Details>
  readonly schema: Schema.Schema<Spec>
  readonly notation: {
    readonly read: (names: Names, spec: NoInfer<Spec>) => Read
    readonly write: (namer: Namer, record: NoInfer<A>) => Long
    readonly shorten?: ((long: NoInfer<Long>) => unknown) | undefined
  }
  readonly check?: (spec: NoInfer<Spec>) => void
  readonly labels?: (spec: NoInfer<Spec>) => Written["labels"]
  readonly needs?: (spec: NoInfer<Spec>) => Written["needs"]
  readonly pathOf?: (spec: NoInfer<Spec>, path: Path) => Path
  /** Fields that take the place of parsed ones, as the kind's service would store them. */
  readonly settle?: (
    fields: NoInfer<Fields>,
    context: { tx: Transaction; name: string; spec: NoInfer<Spec>; stored: NoInfer<A> | undefined }
  ) => Paced<OrRefusal<Partial<NoInfer<Fields>>>>
  readonly patch?: (stored: NoInfer<A>, read: NoInfer<Read>) => Paced<object>
}

const section = <
  Spec,
  Long extends object,
  Read extends object,
  A extends Stored,
  Fields extends object,
  Input,
  F,
  Details
>(
  definition: Definition<Spec, Long, Read, A, Fields, Input, F, Details>
): Section => {
  const { key, noun, collection, resource, notation, namedAs, isSingle = false } = definition
  const { input, build, id: nextId } = resource.definition
  const parseSpec = parseInSlices(definition.schema)
  // The patch is parsed again by the update, which is what lets it be any object here.
  const updater: { update(tx: Transaction, id: Id, patch: object): OrRefusal<Stored> } = resource

  const create = (tx: Transaction, fields: Fields, drawnId: Id | undefined): OrRefusal<A> => {
    const stored = tx.created(typeof drawnId === "string" ? drawnId : nextId(tx, fields))
    return Either.flatMap(build(fields, { tx, stored, previous: undefined }), (record) =>
      resource.save(tx, undefined, record)
    )
  }

  const written = (name: string, spec: Spec): Written => ({
    labels: definition.labels?.(spec) ?? [],
    needs: definition.needs?.(spec) ?? [],
    pathOf: (path) => definition.pathOf?.(spec, path) ?? path,
    *resolve(tx, names, stored: A | undefined) {
      const read = caught(() => notation.read(names, spec))
      if (Either.isLeft(read)) return Either.left(read.left)
      const parsed = Either.flatMap(
        yield* checkLists(input, isSingle ? read.right : { name, ...read.right }),
        resource.parse
      )
      if (Either.isLeft(parsed)) return Either.left(parsed.left)
      const settled = definition.settle
        ? yield* definition.settle(parsed.right, { tx, name, spec, stored })
        : Either.right({})
      return Either.map(settled, (overrides): Wanted => {
        const fields = { ...parsed.right, ...overrides }
        return {
          fields,
          *write(writing, drawnId) {
            if (stored === undefined) return create(writing, fields, drawnId)
            const patch = definition.patch ? yield* definition.patch(stored, read.right) : {}
            return updater.update(writing, stored.id, { ...fields, ...patch })
          }
        }
      })
    }
  })

  return {
    key,
    noun,
    collection,
    namedAs,
    isSingle,
    resource,
    kind: resource.kind,
    cutter: collection === null ? byFields(notation) : cutters[collection],
    *parse(name, value) {
      // The value is kept as it was read, since decoding would drop a key that is called `__proto__`.
      const isSpec = (_: unknown, outcome: Either.Either<Spec, InvalidInput>): _ is Spec => Either.isRight(outcome)
      const outcome = yield* parseSpec(value)
      const spec = isSpec(value, outcome) ? Either.right(value) : outcome
      return Either.flatMap(spec, (valid) => caught(() => (definition.check?.(valid), written(name, valid))))
    },
    write: (namer, record: A) => {
      const long = notation.write(namer, record)
      return notation.shorten?.(long) ?? long
    }
  }
}

/** The listener that the server has, or another that fits, or else a new one. */
function* listenerFor(
  _: unknown,
  {
    tx,
    name,
    spec,
    stored
  }: { tx: Transaction; name: string; spec: VirtualServerSpec; stored: VirtualServer | undefined }
): Paced<OrRefusal<Pick<VirtualServer, "discoveredVirtualServer">>> {
  yield
  return Either.gen(function* () {
    const wanted = yield* caught(() => readListener(name, spec))
    if (wanted === undefined) return { discoveredVirtualServer: null }
    const fits = (listener: DiscoveredVirtualServer): boolean =>
      listener.name === wanted.name && sameData(listener.vipPort, wanted.vipPort)
    const fitting = tx.view.table(discoveredVirtualServers.kind).allLive().filter(fits)
    const known = fitting.find(({ id }) => id === stored?.discoveredVirtualServer) ?? fitting[0]
    const listener = known ?? (yield* Either.mapLeft(discoveredVirtualServers.create(tx, wanted), under("listens")))
    return { discoveredVirtualServer: listener.id }
  })
}

/** Each comes after those that it refers to. */
export const sections: ReadonlyArray<Section> = [
  section({
    key: "labelGroups",
    noun: "label group",
    collection: "labelGroups",
    namedAs: "labelGroup",
    resource: labelGroups,
    schema: LabelGroupSpec,
    notation: labelGroupNotation,
    labels: labelsCarriedBy,
    needs: ({ groups = [] }) => groups
  }),
  section({
    key: "services",
    noun: "service",
    collection: "services",
    namedAs: "service",
    resource: services,
    schema: ServiceSpec,
    notation: serviceNotation,
    check: checkService
  }),
  section({
    key: "ipLists",
    noun: "IP list",
    collection: "ipLists",
    namedAs: "ipList",
    resource: ipLists,
    schema: IpListSpec,
    notation: ipListNotation,
    pathOf: (spec, path) => {
      const [field, index] = path
      return typeof field === "string" && typeof index === "number"
        ? [...placeOfAddress(spec, field, index), "address"]
        : path
    },
    *settle({ ipRanges = [] }, { stored }) {
      return Either.map(yield* checkRanges(ipRanges, stored?.ipRanges), (checked) => ({ ipRanges: checked }))
    }
  }),
  section({
    key: "virtualServices",
    noun: "virtual service",
    collection: "virtualServices",
    namedAs: "virtualService",
    resource: virtualServices,
    schema: VirtualServiceSpec,
    notation: virtualServiceNotation,
    labels: labelsCarriedBy
  }),
  section({
    key: "virtualServers",
    noun: "virtual server",
    collection: "virtualServers",
    namedAs: "virtualServer",
    resource: virtualServers,
    schema: VirtualServerSpec,
    notation: virtualServerNotation,
    labels: labelsCarriedBy,
    settle: listenerFor
  }),
  section({
    key: "secureConnectGateways",
    noun: "secure connect gateway",
    collection: "secureConnectGateways",
    resource: secureConnectGateways,
    schema: SecureConnectGatewaySpec,
    notation: secureConnectGatewayNotation
  }),
  section({
    key: "ruleSets",
    noun: "ruleset",
    collection: "ruleSets",
    resource: ruleSets,
    schema: RuleSetSpec,
    notation: ruleSetNotation,
    check: checkRuleSet,
    patch: ruleSetPatch
  }),
  section({
    key: "boundaries",
    noun: "boundary",
    collection: "enforcementBoundaries",
    resource: boundaries,
    schema: BoundarySpec,
    notation: boundaryNotation,
    check: checkSides
  }),
  section({
    key: "firewallSettings",
    noun: "firewall settings",
    collection: "firewallSettings",
    isSingle: true,
    resource: firewallSettings,
    schema: FirewallSettingsSpec,
    notation: firewallSettingsNotation
  }),
  section({
    key: "assertions",
    noun: "assertion",
    collection: null,
    resource: assertions,
    schema: AssertionSpec,
    notation: assertionNotation,
    check: checkAssertion
  })
]

/** Firewall settings have no name, and go by this one. */
export const singleName = "Firewall Settings"

export const nameOf = (record: Stored): string =>
  "name" in record && typeof record.name === "string" ? record.name : singleName

export const titleOf = ({ noun, isSingle }: Section, name: string): string =>
  isSingle ? `the ${noun}` : `the ${noun} ${quoted(name)}`
