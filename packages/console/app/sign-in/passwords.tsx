import { basicAuthorization } from "@firebreak/client"
import { type ReactNode, useState } from "react"
import { api } from "../api/client.js"
import { statusOf } from "../api/problems.js"
import { useAction } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { TextField } from "../ui/fields.js"
import { Form } from "../ui/Form.js"

const refusedAs =
  (message: string) =>
  (error: unknown): never => {
    throw statusOf(error) === 401 ? new Error(message) : error
  }

interface NewPasswordProps {
  readonly save: (password: string) => Promise<void>
  readonly onDone: () => void
  readonly children?: ReactNode
}

const NewPasswordForm = ({ save, onDone, children }: NewPasswordProps): ReactNode => {
  const [password, setPassword] = useState("")
  const [repeated, setRepeated] = useState("")
  const action = useAction(() => save(password), onDone)
  const secret = { type: "password", autoComplete: "new-password", isRequired: true }
  return (
    <Form action={action} fields={["password"]}>
      {children}
      <TextField {...secret} label="New password" name="password" value={password} onChange={setPassword} />
      <TextField
        {...secret}
        label="New password again"
        value={repeated}
        onChange={setRepeated}
        validate={(value) => (value === password ? null : "The two passwords differ.")}
      />
      <Button type="submit" variant="primary" isPending={action.isPending}>
        Set the password
      </Button>
    </Form>
  )
}

export const InvitationForm = ({
  token,
  onDone
}: {
  readonly token: string
  readonly onDone: () => void
}): ReactNode => (
  <NewPasswordForm
    onDone={onDone}
    save={(password) =>
      api.login
        .acceptInvitation({ body: { invitation_token: token, password } })
        .catch(refusedAs("This invitation has been used or has expired. Ask an owner for a new one"))
    }
  />
)

/** It needs no session, so it also serves somebody whose password has expired. */
export const PasswordChangeForm = ({
  username: known,
  onDone
}: {
  readonly username?: string
  readonly onDone: () => void
}): ReactNode => {
  const [username, setUsername] = useState(known ?? "")
  const [current, setCurrent] = useState("")
  const save = (password: string): Promise<void> =>
    api.login
      .changePassword({
        params: { user: "me" },
        body: { password },
        headers: { authorization: basicAuthorization(username.trim(), current) }
      })
      .catch(refusedAs("The username or the current password is wrong"))
  return (
    <NewPasswordForm save={save} onDone={onDone}>
      <TextField
        label="Username"
        autoComplete="username"
        value={username}
        onChange={setUsername}
        isRequired
        isReadOnly={known !== undefined}
      />
      <TextField
        label="Current password"
        type="password"
        autoComplete="current-password"
        value={current}
        onChange={setCurrent}
        isRequired
      />
    </NewPasswordForm>
  )
}
