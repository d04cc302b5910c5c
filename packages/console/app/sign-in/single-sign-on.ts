// A SAML login leaves the page. It comes back to the console's address with a one-time token, or a refusal, in the fragment.
import { api, serverUrl } from "../api/client.js"
import { statusOf } from "../api/problems.js"
import { queryClient } from "../api/queries.js"

const key = "firebreak.returnTo"
const loginUrl = `${serverUrl}login?console=true`

/** The place to return to of a tab that was opened only to sign in. */
const aside = "#"

const otherTabs = new BroadcastChannel("firebreak.signedIn")
otherTabs.addEventListener("message", () => void queryClient.invalidateQueries())

export const openSession = (authToken: string): Promise<void> =>
  api.session.open({ headers: { authorization: `Token token=${authToken}` } }).catch((error: unknown) => {
    throw statusOf(error) === 403 ? new Error("This account has no role yet. Ask an owner for one") : error
  })

export const startSingleSignOn = (): void => {
  sessionStorage.setItem(key, location.hash)
  location.assign(loginUrl)
}

/** Signs in in another tab, so that this one keeps what was typed. That tab starts with a copy of this one's storage. */
export const startSingleSignOnAside = (): void => {
  sessionStorage.setItem(key, aside)
  const tab = window.open()
  sessionStorage.removeItem(key)
  if (tab === null) return startSingleSignOn()
  // The identity provider's page gets no hold on this one.
  tab.opener = null
  tab.location.assign(loginUrl)
}

/** Gives the failure, if there is one. */
export const finishSingleSignOn = async (): Promise<unknown> => {
  const [, token, refusal] = /^#(?:auth_token=(\w+)|(refusal=.*))$/.exec(location.hash) ?? []
  if (token === undefined && refusal === undefined) return undefined
  const returnTo = sessionStorage.getItem(key)
  sessionStorage.removeItem(key)
  history.replaceState(null, "", returnTo || "#/")
  // Otherwise a link from somebody else could sign this browser in as them, or put their words on the page.
  if (returnTo === null) return new Error("This sign-in did not start in this tab. Please try again")
  if (token === undefined) {
    const cause = new URLSearchParams(refusal).get("refusal")?.replace(/\.$/, "")
    return new Error(`Single sign-on failed. ${cause}. The server’s log may say more`)
  }
  return openSession(token).then(
    () => {
      // oxlint-disable-next-line unicorn/require-post-message-target-origin -- A channel reaches only its own origin.
      otherTabs.postMessage(null)
      if (returnTo === aside) window.close()
    },
    (error: unknown) => error
  )
}
