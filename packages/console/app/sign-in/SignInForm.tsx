import { basicAuthorization } from "@firebreak/client"
import { type ReactNode, useState } from "react"
import { api, type Reply } from "../api/client.js"
import { statusOf } from "../api/problems.js"
import { useAction } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { TextField } from "../ui/fields.js"
import { Form } from "../ui/Form.js"
import { openSession, startSingleSignOn, startSingleSignOnAside } from "./single-sign-on.js"

interface Props {
  readonly method: Reply<"session", "get">["authentication_type"]
  readonly username?: string
  readonly onSignedIn?: () => void
}

const signIn = async (username: string, password: string): Promise<void> => {
  const headers = { authorization: basicAuthorization(username.trim(), password) }
  const { auth_token } = await api.login.authenticate({ query: { pce_fqdn: location.hostname }, headers })
  await openSession(auth_token)
}

/** The server does not say which it was, so that nobody can find out who has an account. */
const explain = (error: unknown): never => {
  throw statusOf(error) === 401
    ? new Error("The username or the password is wrong, the password has expired, or the account is locked")
    : error
}

export const SignInForm = ({ method, username: known = "", onSignedIn }: Props): ReactNode => {
  const [username, setUsername] = useState(known)
  const [password, setPassword] = useState("")
  const action = useAction(() => signIn(username, password).catch(explain), onSignedIn)
  const isSaml = method === "SAML"
  return (
    <>
      {isSaml && (
        <>
          <Button variant="primary" onPress={known === "" ? startSingleSignOn : startSingleSignOnAside}>
            Sign in with single sign-on
          </Button>
          <p className="muted center">or with a local account</p>
        </>
      )}
      <Form action={action}>
        <TextField
          label="Username"
          name="username"
          autoComplete="username"
          value={username}
          onChange={setUsername}
          isRequired
          autoFocus={!isSaml && known === ""}
        />
        <TextField
          label="Password"
          name="password"
          type="password"
          autoComplete="current-password"
          value={password}
          onChange={setPassword}
          isRequired
          autoFocus={known !== ""}
        />
        <Button type="submit" variant={isSaml ? "plain" : "primary"} isPending={action.isPending}>
          Sign in
        </Button>
      </Form>
    </>
  )
}
