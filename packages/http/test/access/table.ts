// The vocabulary of rows/*.ts. Each file there exports a function that adds the records which its routes need, and
// returns one row for each route. Who may call what is written out again here on purpose, apart from core's matrix.

export const globalRoles = ["owner", "admin", "read_only", "global_object_provisioner"]
export const managers = ["ruleset_manager", "limited_ruleset_manager"]
const policyRoles = [...managers, "ruleset_provisioner", "ruleset_viewer"]
export const scopedRoles = [...policyRoles, "workload_manager"]

/** The roles that are let in, and what becomes of a user who holds every scoped role, but in another scope. */
export interface Who {
  readonly roles: ReadonlyArray<string>
  readonly outsider: "allowed" | "refused" | "filtered"
}

/** These roles, whatever their scope. */
export const only = (...roles: Array<string>): Who => ({
  roles,
  outsider: roles.some((role) => scopedRoles.includes(role)) ? "allowed" : "refused"
})

/** The same roles, but a scoped one only where the request lies in its scope. */
export const inScope = ({ roles }: Who): Who => ({ roles, outsider: "refused" })

/** The same roles, and each is shown what lies in its scope. The owner's answer must hold the word "inside". */
export const filtered = ({ roles }: Who): Who => ({ roles, outsider: "filtered" })

export const noRole = only()
export const owners = only("owner")
export const admins = only("owner", "admin")
export const globals = only(...globalRoles)
export const policyReaders = only(...globalRoles, ...policyRoles)
export const everyRole = only(...globalRoles, ...scopedRoles)
export const ruleWriters = inScope(only("owner", "admin", ...managers))
export const workloadWriters = inScope(only("owner", "admin", "workload_manager"))

export interface Row {
  /** The method and the path as it is declared, with `~` for the org and `^` for its policy: `GET ^/services/:id`. */
  readonly route: string
  /** A number is the status that all get alike, with or without credentials. */
  readonly who: Who | number
  readonly body?: unknown
  readonly query?: string
  /** Values for path parameters. The default is the record that was last added to the collection before each. */
  readonly at?: Record<string, string | number>
  /** The status of those who are let in, when it is no success. */
  readonly answers?: number
  /** Those who may call the route, and get 404 because the record is somebody else's. */
  readonly hiddenFrom?: Who
  /** The status of another org's owner. The default is 403. */
  readonly stranger?: number
}

export const row = (route: string, who: Row["who"], more: Omit<Row, "route" | "who"> = {}): Row => ({
  route,
  who,
  ...more
})

/** The rows that list and get. Where single reads are `inScope`, the list is `filtered`. */
export const reads = (path: string, who: Who, more: Partial<Row> = {}): Array<Row> => {
  const isScoped = who.outsider === "refused" && who.roles.some((role) => scopedRoles.includes(role))
  return [row(`GET ${path}`, isScoped ? filtered(who) : who), row(`GET ${path}/:id`, who, more)]
}

/** The rows that create, change and delete. */
export const writes = (
  path: string,
  who: Who,
  body: unknown,
  patch: unknown = { description: "changed" }
): Array<Row> => [
  row(`POST ${path}`, who, { body }),
  row(`PUT ${path}/:id`, who, { body: patch }),
  row(`DELETE ${path}/:id`, who)
]

export const expand = (path: string) => path.replace("^", "~/sec_policy/:pversion").replace("~", "/orgs/:org")

/** Org 1 as its owner fills it. The scoped roles' scope is `label`, and what has that label has "inside" in its name. */
export const makeEstate = async (api) => {
  const ids: Record<string, string | number> = {}
  const fill = (path: string, at: Row["at"] = {}) =>
    expand(path).replace(/([\w.]+)\/:(\w+)|\/:(\w+)/g, (_, collection = "", name, bare) => {
      const value = { org: 1, pversion: "draft", ...at }[name ?? bare] ?? ids[collection]
      if (value === undefined) throw new Error(`No record has been added for :${name ?? bare} in ${path}`)
      return `${collection}/${value}`
    })
  /** Makes a record the one that paths below its collection name. */
  const use = ({ href }) => {
    const [collection, id] = href.split("/").slice(-2)
    ids[collection] = id
    return { href }
  }
  const add = async (path: string, body: unknown) => use(await api.create(fill(path), body))

  const label = await add("~/labels", { key: "app", value: "ours" })
  const otherLabel = await add("~/labels", { key: "app", value: "theirs" })
  const workload = await add("~/workloads", {
    name: "inside",
    hostname: "inside",
    labels: [label],
    interfaces: [{ name: "eth0", address: "10.0.0.1" }]
  })
  return { api, ids, fill, use, add, label, otherLabel, workload }
}

/** The rows of all routes. Each area first adds its records to the estate. */
export const rowsFor = async (estate) => {
  const rows: Array<Row> = []
  for (const area of Object.values(import.meta.glob("./rows/*.ts")))
    rows.push(...(await (await area()).default(estate)))
  return rows
}
