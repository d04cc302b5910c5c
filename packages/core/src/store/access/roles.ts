import { Record, Schema } from "effect"

const globalRoles = ["owner", "admin", "read_only", "global_object_provisioner"] as const
const scopedRoles = [
  "ruleset_manager",
  "limited_ruleset_manager",
  "ruleset_provisioner",
  "ruleset_viewer",
  "workload_manager"
] as const

export const Role = Schema.Literal(...globalRoles, ...scopedRoles)
// The `never` makes an editor show the name of a union, and not its members.
export type Role = typeof Role.Type | never

export const isGlobalRole = (role: Role): boolean => globalRoles.some((global) => global === role)

/** R reads, W writes and P provisions. With `s`, the role does so only within the scope of its grant. */
type Cell = "-" | `R${"" | "W"}${"" | "P"}${"" | "s"}`

// The columns are the roles, in the order above.
// prettier-ignore
const matrix = {
  //                  owner  admin  read   global manager limited prov.  viewer workload
  basics:            ["R",   "R",   "R",   "R",   "R",    "R",    "R",   "R",   "R"  ],
  account:           ["RW",  "RW",  "RW",  "RW",  "RW",   "RW",   "RW",  "RW",  "RW" ],
  users:             ["RW",  "-",   "-",   "-",   "-",    "-",    "-",   "-",   "-"  ],
  access:            ["RW",  "R",   "R",   "R",   "-",    "-",    "-",   "-",   "-"  ],
  authentication:    ["RW",  "-",   "-",   "-",   "-",    "-",    "-",   "-",   "-"  ],
  objects:           ["RWP", "RWP", "R",   "RP",  "R",    "R",    "R",   "R",   "R"  ],
  rule_sets:         ["RWP", "RWP", "R",   "R",   "RWs",  "RWs",  "RPs", "Rs",  "-"  ],
  // Writing is reverting, and each object that is reverted or provisioned is checked under its own capability too.
  policy:            ["RWP", "RWP", "R",   "RWP", "RWs",  "RWs",  "RWPs","Rs",  "-"  ],
  policy_restore:    ["RW",  "RW",  "-",   "-",   "-",    "-",    "-",   "-",   "-"  ],
  // Stored assertions gate provisioning, so only owners write or override them.
  assertions:        ["RW",  "R",   "R",   "R",   "R",    "R",    "R",   "R",   "-"  ],
  workloads:         ["RW",  "RW",  "R",   "R",   "Rs",   "Rs",   "Rs",  "Rs",  "RWs"],
  // Every host of the org blocks a quarantined one, whatever scope it is in, so no scoped role writes this.
  quarantine:        ["RW",  "RW",  "R",   "R",   "Rs",   "Rs",   "Rs",  "Rs",  "Rs" ],
  pairing:           ["RW",  "RW",  "R",   "R",   "-",    "-",    "-",   "-",   "RWs"],
  // Any host of the org may pair on an authority's word.
  pairing_authorities: ["RW","RW",  "R",   "R",   "-",    "-",    "-",   "-",   "-"  ],
  virtual_services:  ["RWP", "RWP", "R",   "R",   "Rs",   "Rs",   "Rs",  "Rs",  "Rs" ],
  virtual_servers:   ["RWP", "RWP", "R",   "R",   "R",    "R",    "R",   "R",   "R"  ],
  firewall:          ["RWP", "RWP", "R",   "RP",  "R",    "R",    "R",   "R",   "-"  ],
  containers:        ["RW",  "RW",  "R",   "R",   "-",    "-",    "-",   "-",   "-"  ],
  traffic:           ["R",   "R",   "R",   "R",   "Rs",   "Rs",   "Rs",  "Rs",  "-"  ],
  flow_upload:       ["RW",  "RW",  "-",   "-",   "-",    "-",    "-",   "-",   "-"  ],
  events:            ["R",   "R",   "R",   "R",   "-",    "-",    "-",   "-",   "-"  ],
  event_settings:    ["RW",  "RW",  "R",   "R",   "-",    "-",    "-",   "-",   "-"  ],
  traffic_collector: ["RW",  "R",   "R",   "R",   "-",    "-",    "-",   "-",   "-"  ],
  settings:          ["RW",  "RW",  "R",   "R",   "R",    "R",    "R",   "R",   "R"  ],
  reports:           ["R",   "R",   "R",   "R",   "-",    "-",    "-",   "-",   "-"  ]
} as const satisfies Record<string, readonly [Cell, Cell, Cell, Cell, Cell, Cell, Cell, Cell, Cell]>

export type Capability = keyof typeof matrix
export const capabilities: ReadonlyArray<Capability> = Record.keys(matrix)

export type Action = "read" | "write" | "provision"
export type Permission = readonly [capability: Capability, action: Action]

const letters = { read: "R", write: "W", provision: "P" } as const

/** How far a role holds a permission. */
export const extentOf = (role: Role, [capability, action]: Permission): "nowhere" | "in_scope" | "everywhere" => {
  const cell: Cell = matrix[capability][Role.literals.indexOf(role)] ?? "-"
  if (!cell.includes(letters[action])) return "nowhere"
  return cell.endsWith("s") ? "in_scope" : "everywhere"
}
