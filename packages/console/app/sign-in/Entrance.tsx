import { type ComponentProps, type ReactNode, useState } from "react"
import { messageOf } from "../api/problems.js"
import { Brand } from "../shell/Brand.js"
import { Button } from "../ui/Button.js"
import { Notice } from "../ui/states.js"
import { InvitationForm, PasswordChangeForm } from "./passwords.js"
import { SignInForm } from "./SignInForm.js"

const invitationPrefix = "#/invitation/"

/** The address that an invited person opens. A fragment is sent to no server, so the token reaches no log. */
export const invitationUrl = (token: string): string => new URL(invitationPrefix + token, location.href).href

export const invitationInUrl = (): string | undefined =>
  location.hash.startsWith(invitationPrefix) ? location.hash.slice(invitationPrefix.length) : undefined

interface Props {
  readonly method: ComponentProps<typeof SignInForm>["method"]
  readonly failure: unknown
  readonly onSignedIn: () => void
}

const titles = {
  "sign-in": "Sign in",
  done: "Sign in",
  invitation: "Choose your password",
  change: "Change your password"
}

/** All that somebody without a session can see. */
export const Entrance = ({ method, failure, onSignedIn }: Props): ReactNode => {
  const [step, setStep] = useState<keyof typeof titles>(invitationInUrl() === undefined ? "sign-in" : "invitation")
  const finish = (): void => {
    if (step === "invitation") history.replaceState(null, "", "#/")
    setStep("done")
  }
  return (
    <main className="entrance">
      <title>{`${titles[step]} · Firebreak`}</title>
      <Brand />
      <div className="card stack">
        <h1>{titles[step]}</h1>
        {step === "done" && <Notice tone="good">Your password is set. Sign in with it.</Notice>}
        {step === "sign-in" && failure !== undefined && <Notice tone="bad">{messageOf(failure)}</Notice>}
        {step === "invitation" && <InvitationForm token={invitationInUrl() ?? ""} onDone={finish} />}
        {step === "change" && <PasswordChangeForm onDone={finish} />}
        {(step === "sign-in" || step === "done") && <SignInForm method={method} onSignedIn={onSignedIn} />}
      </div>
      {step !== "invitation" && (
        <Button variant="quiet" onPress={() => setStep(step === "change" ? "sign-in" : "change")}>
          {step === "change" ? "Back to signing in" : "Change an expired password"}
        </Button>
      )}
    </main>
  )
}
