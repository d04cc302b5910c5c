/** AWS writes a header only into the files that it puts in S3. Without one, a line is matched to the known layouts. */

const version2 =
  "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status"
const version3 = `${version2} vpc-id subnet-id instance-id tcp-flags type pkt-srcaddr pkt-dstaddr`
const version4 = `${version3} region az-id sublocation-type sublocation-id`
const version5 = `${version4} pkt-src-aws-service pkt-dst-aws-service flow-direction traffic-path`

const attachments = `tgw-src-vpc-id tgw-dst-vpc-id tgw-src-subnet-id tgw-dst-subnet-id tgw-src-eni tgw-dst-eni
  tgw-src-az-id tgw-dst-az-id tgw-pair-attachment-id srcaddr dstaddr srcport dstport protocol packets bytes`
const losses = "packets-lost-no-route packets-lost-blackhole packets-lost-mtu-exceeded packets-lost-ttl-expired"

const layouts = [
  version2,
  version3,
  version4,
  version5,
  // All fields of version 5, in the order of the alphabet.
  version5.split(" ").sort().join(" "),
  // The two custom formats of the user guide's examples.
  `version vpc-id subnet-id instance-id interface-id account-id type srcaddr dstaddr srcport dstport pkt-srcaddr
    pkt-dstaddr protocol bytes packets start end action tcp-flags log-status`,
  `version interface-id account-id vpc-id subnet-id instance-id srcaddr dstaddr srcport dstport protocol tcp-flags type
    pkt-srcaddr pkt-dstaddr action log-status`,
  `version resource-type account-id tgw-id tgw-attachment-id tgw-src-vpc-account-id tgw-dst-vpc-account-id ${attachments}
    start end log-status type ${losses} tcp-flags region flow-direction pkt-src-aws-service pkt-dst-aws-service`,
  `version account-id tgw-id tgw-attachment-id ${attachments} ${losses} start end log-status type tcp-flags
    flow-direction region`
]
  .map((layout) => layout.split(/\s+/))
  // An export from CloudWatch Logs puts the time before each line.
  .flatMap((fields) => [fields, ["logged", ...fields]])

/** What the values of the fields with such names look like. Any field may also be a dash. */
const shapes: ReadonlyArray<readonly [name: RegExp, value: RegExp]> = [
  [/^logged$/, /^\d{4}-\d\d-\d\dT/],
  [/^version$/, /^\d\d?$/],
  [/addr$/, /^[\da-f]*[.:][\da-f.:]+$/i],
  [/port$/, /^\d{1,5}$/],
  [/^(protocol|tcp-flags)$/, /^\d{1,3}$/],
  [/^(packets|bytes)/, /^\d+$/],
  [/^(start|end)$/, /^\d{9,13}$/],
  [/^action$/, /^(ACCEPT|REJECT)$/],
  [/^log-status$/, /^(OK|NODATA|SKIPDATA)$/],
  [/^type$/, /^(IPv4|IPv6|EFA)$/],
  [/^interface-id$/, /^eni-/],
  [/^tgw-(attachment-)?id$/, /^tgw-/],
  [/vpc-id$/, /^vpc-/]
]

const fits = (field: string, value: string): boolean =>
  value === "-" || (shapes.find(([name]) => name.test(field))?.[1].test(value) ?? true)

/** The header that such a line would have had. */
export const awsHeaderFor = (cells: ReadonlyArray<string>): ReadonlyArray<string> | undefined =>
  layouts.find(
    (fields) =>
      fields.length === cells.length && fields.every((field, index) => fits(field, cells[index]?.trim() ?? ""))
  )

export const looksLikeAws = (cells: ReadonlyArray<string>): boolean =>
  cells.length > 5 && cells.some((cell) => /^(?:(?:eni|vpc|tgw)-[\da-f]+|ACCEPT|REJECT|NODATA|SKIPDATA)$/.test(cell))
