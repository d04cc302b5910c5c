// Writes rows in the form of `FlowRecord`. Most of a row is its two ends, which many rows share, so each is encoded once.
import type { FlowRow, ShownEnd } from "@firebreak/core"
import { derived, formatSeconds, Recent } from "@firebreak/core/internal"
import { Stream } from "effect"
import type { Call } from "../operations/Group.js"
import { ByteWriter } from "../wire/ByteWriter.js"
import { hrefOf, type Place } from "../wire/hrefs.js"

const utf8 = new TextEncoder()

/** The members of an object as JSON text, each after a comma, to be set into another object. */
const members = (value: object): string => {
  const text = JSON.stringify(value)
  return text === "{}" ? "" : `,${text.slice(1, -1)}`
}

const endBytes = (end: ShownEnd, place: Place) => {
  const { ip, workload, ipLists, virtualService, virtualServer, network, isWritable } = end
  const ref = (kind: string, record: { id: string | number; name: string } | null | undefined): object | undefined =>
    record ? { href: hrefOf(place, { kind, id: record.id }), name: record.name } : undefined
  const own = JSON.stringify({
    ip,
    workload:
      workload === null
        ? undefined
        : {
            href: hrefOf(place, { kind: "workload", id: workload.id }),
            name: workload.name,
            hostname: workload.hostname,
            os_type: workload.osType,
            labels: workload.labels.map(({ id, key, value }) => ({
              href: hrefOf(place, { kind: "label", id }),
              key,
              value
            })),
            managed: workload.managed,
            enforcement_mode: workload.enforcementMode,
            endpoint: workload.endpoint,
            deleted: workload.deleted
          },
    ip_lists: ipLists.map((list) => ref("ip_list", list)),
    virtual_service: ref("virtual_service", virtualService),
    virtual_server: ref("virtual_server", virtualServer)
  })
  return {
    unclosed: utf8.encode(own.slice(0, -1)),
    ofRow: utf8.encode(members({ network: ref("network", network), caps: isWritable ? ["write"] : [] }))
  }
}

/** The first two run on to the next value that differs from row to row. */
const traitsBytes = (traits: FlowRow["traits"]) => {
  const ofService = members({
    process_name: traits.processName,
    user_name: traits.userName,
    windows_service_name: traits.windowsServiceName
  })
  const ofRow = members({
    flow_direction: traits.direction,
    transmission: traits.transmission,
    icmp_type: traits.icmpType,
    icmp_code: traits.icmpCode,
    boundary_decision: traits.boundary,
    answered: traits.answered,
    client_type: traits.fromEndpoint ? "endpoint" : "server"
  })
  return {
    afterDestination: utf8.encode(`${members({ fqdn: traits.fqdn })}},"service":{"port":`),
    afterProto: utf8.encode(`${ofService}},"num_connections":`),
    ofRow: utf8.encode(ofRow)
  }
}

const draftBytes = ({ decision, rules }: NonNullable<FlowRow["draft"]>, place: Place): Uint8Array =>
  utf8.encode(
    members({
      draft_policy_decision: decision,
      rules: rules.map((rule) => ({ href: hrefOf(place, rule, rule.ruleSet) }))
    })
  )

const encodedOnce = <K>(textOf: (key: K) => string): ((key: K) => Uint8Array) => {
  const known = new Recent<K, Uint8Array>()
  return (key) => known.get(key) ?? known.set(key, utf8.encode(textOf(key)))
}

const dayBytes = encodedOnce((midnight: number) => formatSeconds(midnight).slice(0, 11))
const decisionBytes = encodedOnce(
  (decision: string) => `,"policy_decision":"${decision}","timestamp_range":{"first_detected":"`
)
const stateBytes = encodedOnce((state: string) => members({ state }))

const writeTime = (out: ByteWriter, seconds: number): ByteWriter => {
  const clock = seconds % 86_400
  out
    .bytes(dayBytes(seconds - clock))
    .integer(Math.floor(clock / 3600), 2)
    .ascii(":")
  return out
    .integer(Math.floor(clock / 60) % 60, 2)
    .ascii(":")
    .integer(clock % 60, 2)
}

/** The batches of one result as one JSON array. */
export const flowsAsJson = <E, R>(
  call: Place & Pick<Call, "strictSpec">,
  batches: Stream.Stream<ReadonlyArray<FlowRow>, E, R>
): Stream.Stream<Uint8Array, E, R> =>
  Stream.suspend(() => {
    const place: Place = { orgId: call.orgId, version: "draft" }
    const [endOf, traitsOf] = [derived((end: ShownEnd) => endBytes(end, place)), derived(traitsBytes)]
    const out = new ByteWriter()
    let sequence = 0
    const write = (row: FlowRow): void => {
      const [destination, traits] = [endOf(row.destination), traitsOf(row.traits)]
      out.ascii(sequence === 0 ? '[{"src":' : ',{"src":').bytes(endOf(row.source).unclosed)
      out.ascii('},"dst":').bytes(destination.unclosed).bytes(traits.afterDestination)
      out.integer(row.port).ascii(',"proto":').integer(row.proto).bytes(traits.afterProto)
      out.integer(row.connections).bytes(decisionBytes(row.decision))
      writeTime(out, row.firstSeconds).ascii('Z","last_detected":"')
      writeTime(out, row.lastSeconds).ascii('Z"},"dst_bi":').integer(row.bytesIn)
      out.ascii(',"dst_bo":').integer(row.bytesOut).ascii(',"seq_id":').integer(sequence++)
      // The Python SDK throws a whole download away at the specification's spelling.
      if (row.state) out.bytes(stateBytes(!call.strictSpec && row.state === "timed-out" ? "timed out" : row.state))
      out.bytes(traits.ofRow).bytes(destination.ofRow)
      if (row.draft) out.bytes(draftBytes(row.draft, place))
      out.ascii("}")
    }
    return batches.pipe(
      Stream.filter((rows) => rows.length > 0),
      Stream.map((rows) => (rows.forEach(write), out.take())),
      Stream.concat(Stream.sync(() => utf8.encode(sequence === 0 ? "[]" : "]")))
    )
  })
