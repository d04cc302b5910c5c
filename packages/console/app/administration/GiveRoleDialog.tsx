import { type ReactNode, useState } from "react"
import { useCaller } from "../api/caller.js"
import { useAction } from "../api/queries.js"
import { FormDialog } from "../ui/Dialog.js"
import { Segments, TextField } from "../ui/fields.js"
import { Notice } from "../ui/states.js"
import { toast } from "../ui/toasts.js"
import { firstGrant, give, GrantFields, grantOf } from "./grants.js"
import { useUsers } from "./accounts.js"

const kinds = { user: "A user", group: "A group", everybody: "Everybody" }

export const GiveRoleDialog = ({
  username = "",
  onClose
}: {
  readonly username?: string
  readonly onClose: () => void
}): ReactNode => {
  const { org } = useCaller()
  const [kind, setKind] = useState<keyof typeof kinds>("user")
  const [typed, setTyped] = useState(username)
  const [grant, setGrant] = useState(firstGrant)
  const name = typed.trim()
  const isUnknown = useUsers().data?.every((user) => user.username.toLowerCase() !== name.toLowerCase())
  const action = useAction(
    () => give(kind === "everybody" ? { type: "group", name: null } : { type: kind, name }, grantOf(org, grant)),
    () => {
      toast("The role is given.")
      onClose()
    }
  )
  return (
    <FormDialog
      title="Give a role"
      submit="Give the role"
      action={action}
      fields={kind === "everybody" ? ["scope"] : ["name", "scope"]}
      onClose={onClose}
    >
      <div>
        <Segments label="To" options={kinds} value={kind} onChange={setKind} />
      </div>
      {kind === "everybody" ? (
        <Notice tone="warn">
          Every user of {org.name} gets it, also those who are added later or first sign in through a directory.
        </Notice>
      ) : (
        <TextField
          label={kind === "user" ? "Username" : "Group"}
          name="name"
          hint={
            kind === "group"
              ? "As LDAP, RADIUS or SAML sends it, such as cn=admins,ou=groups,dc=example,dc=com."
              : name !== "" && isUnknown
                ? "No user has this name yet. Whoever first signs in with it gets the role."
                : "The role holds from their next request."
          }
          value={typed}
          onChange={setTyped}
          validate={() => (name === "" ? "Give a name." : null)}
          isRequired
          autoFocus={username === ""}
        />
      )}
      <GrantFields value={grant} onChange={setGrant} />
    </FormDialog>
  )
}
