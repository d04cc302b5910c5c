// A SAML login leaves the page. It comes back to the console's address with a one-time token in the fragment.
import { api, serverUrl } from "../api/client.js"

const key = "firebreak.returnTo"

export const openSession = (authToken: string): Promise<void> =>
  api.session.open({ headers: { authorization: `Token token=${authToken}` } })

export const startSingleSignOn = (): void => {
  sessionStorage.setItem(key, location.hash)
  location.assign(`${serverUrl}login?console=true`)
}

/** Gives the failure, if there is one. */
export const finishSingleSignOn = async (): Promise<unknown> => {
  const [, token] = /^#auth_token=(\w+)$/.exec(location.hash) ?? []
  if (token === undefined) return undefined
  const returnTo = sessionStorage.getItem(key)
  sessionStorage.removeItem(key)
  history.replaceState(null, "", returnTo || "#/")
  // Otherwise a link from somebody else could sign this browser in as them.
  if (returnTo === null) return new Error("This sign-in did not start in this tab. Please try again")
  return openSession(token).catch((error: unknown) => error)
}
