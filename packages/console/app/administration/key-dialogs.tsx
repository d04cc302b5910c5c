import { type ReactNode, useState } from "react"
import { useCaller } from "../api/caller.js"
import { api, type Reply } from "../api/client.js"
import { useAction } from "../api/queries.js"
import { FormDialog } from "../ui/Dialog.js"
import { Select, TextField } from "../ui/fields.js"
import { firstGrant, GrantFields, grantOf } from "./grants.js"
import { ShownOnce } from "./ShownOnce.js"

export type ServiceAccount = Reply<"serviceAccounts", "get">

interface Closable {
  readonly onClose: () => void
}

const NewKey = ({ made, onClose }: Closable & { readonly made: Reply<"apiKeys", "create"> }): ReactNode => (
  <ShownOnce title="The new API key" values={{ Key: made.auth_username, Secret: made.secret }} onClose={onClose}>
    The commands read these from <code>FIREBREAK_API_KEY</code> and <code>FIREBREAK_API_SECRET</code>. Other programs
    send them as a username and a password.
  </ShownOnce>
)

export const OwnKeyDialog = ({ user, onClose }: Closable & { readonly user: { readonly href: string } }): ReactNode => {
  const [name, setName] = useState("")
  const action = useAction(() => api.apiKeys.create({ href: user.href, body: { name: name.trim() } }))
  return action.data ? (
    <NewKey made={action.data} onClose={onClose} />
  ) : (
    <FormDialog title="Make an API key" submit="Make the key" action={action} fields={["name"]} onClose={onClose}>
      <p className="muted">It acts as you, with the roles that you have when it is used, until it is deleted.</p>
      <TextField label="Name" name="name" hint="What it is for." value={name} onChange={setName} isRequired autoFocus />
    </FormDialog>
  )
}

const lives = { month: "In 30 days", quarter: "In 90 days", year: "In a year", never: "Never" }
const seconds = { month: 30 * 86_400, quarter: 90 * 86_400, year: 365 * 86_400, never: -1 }

/** Makes a service account with its first key, or another key for one that exists. */
export const ServiceKeyDialog = ({ account, onClose }: Closable & { readonly account?: ServiceAccount }): ReactNode => {
  const { org } = useCaller()
  const [name, setName] = useState("")
  const [grant, setGrant] = useState(firstGrant)
  const [life, setLife] = useState<keyof typeof lives>("quarter")
  const action = useAction(async () => {
    const key = { expires_in_seconds: seconds[life] }
    if (account) return api.serviceAccounts.createKey({ href: account.href, body: key })
    const body = { name: name.trim(), permissions: [grantOf(org, grant)], api_key: key }
    return (await api.serviceAccounts.create({ body })).api_key
  })
  return action.data ? (
    <NewKey made={action.data} onClose={onClose} />
  ) : (
    <FormDialog
      title={account ? `Another key for ${account.name}` : "Add a service account"}
      submit={account ? "Make the key" : "Add it"}
      action={action}
      fields={account ? [] : ["name"]}
      onClose={onClose}
    >
      {account ? (
        <p className="muted">Its other keys go on working until you delete them.</p>
      ) : (
        <>
          <TextField label="Name" name="name" value={name} onChange={setName} isRequired autoFocus />
          <GrantFields value={grant} onChange={setGrant} />
        </>
      )}
      <Select label="The key expires" options={lives} value={life} onChange={setLife} />
    </FormDialog>
  )
}
