import { RouterProvider } from "@tanstack/react-router"
import { type ReactNode, useEffect, useState } from "react"
import { type Caller, CallerContext } from "../api/caller.js"
import { api, type Reply, sessionEvents, workIn } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { Entrance, invitationInUrl } from "../sign-in/Entrance.js"
import { SignInForm } from "../sign-in/SignInForm.js"
import { Dialog } from "../ui/Dialog.js"
import { Failure, Spinner } from "../ui/states.js"
import { makeRouter } from "./router.js"
import "./shell.css"

type Session = Reply<"session", "get">

const readSession = async (): Promise<Session> => {
  const session = await api.session.get()
  if (session.caller !== null) workIn(session.caller.org.id)
  return session
}

/** When a session ends, the screen stays as it is behind a dialog, so that nothing typed is lost. */
const SignedIn = ({
  first,
  session,
  onEnd
}: {
  readonly first: Caller
  readonly session: Session
  readonly onEnd: () => void
}): ReactNode => {
  const [router] = useState(makeRouter)
  const { caller } = session
  useEffect(() => {
    sessionEvents.addEventListener("end", onEnd)
    return () => sessionEvents.removeEventListener("end", onEnd)
  }, [onEnd])
  // What one person has read must not stay on the screen for the next.
  useEffect(() => {
    if (caller !== null && caller.name !== first.name) location.reload()
  }, [caller, first])
  return (
    <CallerContext value={caller ?? first}>
      <RouterProvider router={router} />
      {caller === null && (
        <Dialog title="Your session has ended">
          <p className="muted">Sign in again to go on where you were.</p>
          <SignInForm method={session.authentication_type} username={first.name} />
        </Dialog>
      )}
    </CallerContext>
  )
}

export const App = ({ signInFailure }: { readonly signInFailure: unknown }): ReactNode => {
  const { data: session, error, refetch } = useRead(["session"], readSession)
  const [first, setFirst] = useState<Caller | null>(null)
  const [isInvited, setInvited] = useState(invitationInUrl() !== undefined)
  if (first === null && session?.caller && !isInvited) setFirst(session.caller)

  if (session === undefined) {
    return <main className="entrance">{error ? <Failure error={error} onRetry={refetch} /> : <Spinner />}</main>
  }
  return first === null ? (
    <Entrance
      method={session.authentication_type}
      failure={signInFailure}
      onSignedIn={() => void refetch().then(() => setInvited(false))}
    />
  ) : (
    <SignedIn first={first} session={session} onEnd={() => void refetch({ cancelRefetch: false })} />
  )
}
