import { type ReactNode, useState } from "react"
import { useCaller } from "../api/caller.js"
import { api, withHeader } from "../api/client.js"
import { useAction } from "../api/queries.js"
import { invitationUrl } from "../sign-in/Entrance.js"
import { FormDialog } from "../ui/Dialog.js"
import { TextField } from "../ui/fields.js"
import { Notice } from "../ui/states.js"
import type { User } from "./accounts.js"
import { firstGrant, give, GrantFields, grantOf } from "./grants.js"
import { ShownOnce } from "./ShownOnce.js"

interface Closable {
  readonly onClose: () => void
}

const Invitation = ({
  username,
  token,
  onClose
}: Closable & { readonly username: string; readonly token: string }): ReactNode => (
  <ShownOnce title={`Invitation for ${username}`} values={{ Link: invitationUrl(token) }} onClose={onClose}>
    Pass this link on yourself. It works once, for seven days, and whoever opens it chooses the password.
  </ShownOnce>
)

export const InviteDialog = ({ onClose }: Closable): ReactNode => {
  const { org } = useCaller()
  const [username, setUsername] = useState("")
  const [fullName, setFullName] = useState("")
  const [grant, setGrant] = useState(firstGrant)
  // If the role is refused, the user exists already, and the next try gives only the role.
  const [made, setMade] = useState<User>()
  const action = useAction(async () => {
    const body = { type: "local", username: username.trim(), full_name: fullName.trim() || null } as const
    const user = made ?? (await api.users.create({ body }))
    setMade(user)
    await give({ type: "user", name: user.username }, grantOf(org, grant))
  })
  if (made && action.isSuccess)
    return <Invitation username={made.username} token={made.invitation_token ?? ""} onClose={onClose} />
  return (
    <FormDialog
      title="Invite a user"
      submit="Invite"
      action={action}
      fields={["username", "full_name", "scope"]}
      onClose={onClose}
    >
      <TextField
        label="E-mail address"
        name="username"
        hint="It is their username. People in a directory need no invitation, only a role."
        value={username}
        onChange={setUsername}
        isReadOnly={made !== undefined}
        isRequired
        autoFocus
      />
      <TextField
        label="Full name"
        name="full_name"
        value={fullName}
        onChange={setFullName}
        isReadOnly={made !== undefined}
      />
      <GrantFields value={grant} onChange={setGrant} />
      {made && action.isError && <Notice>The user is added, and has no role yet.</Notice>}
    </FormDialog>
  )
}

export const ReinviteDialog = ({
  user: { href, username },
  onClose
}: Closable & { readonly user: User }): ReactNode => {
  const action = useAction(() => withHeader("x-invitation-token", (client) => client.users.reinvite({ href })))
  const token = action.data?.[1]
  return token ? (
    <Invitation username={username} token={token} onClose={onClose} />
  ) : (
    <FormDialog title={`Invite ${username} again`} submit="Make a new link" action={action} onClose={onClose}>
      <p>The link that they have now stops working.</p>
    </FormDialog>
  )
}
