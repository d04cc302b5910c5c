const unescaped = (html: string) => html.replaceAll("&quot;", '"').replaceAll("&amp;", "&")

export interface Page {
  readonly url: string
  readonly status: number
  readonly text: string
  /** The page's form: where it posts, and its hidden fields. */
  readonly action: string
  readonly fields: Record<string, string>
}

/** Follows redirects and keeps cookies. It reaches only the origins that it is given. */
export class Browser {
  private readonly cookies = new Map<string, string>()
  readonly history: Array<string> = []

  constructor(private readonly sites: Record<string, (request: Request) => Promise<Response>>) {}

  async open(url: string, form?: Record<string, string>): Promise<Page> {
    const site = this.sites[new URL(url).origin]
    if (site === undefined) throw new Error(`The browser was sent to ${url}`)
    this.history.push(url)
    const headers = { cookie: [...this.cookies.values()].join("; ") }
    const post = form && { method: "POST", body: new URLSearchParams(form) }
    const response = await site(new Request(url, { redirect: "manual", headers, ...post }))
    for (const cookie of response.headers.getSetCookie()) this.cookies.set(cookie.split("=")[0], cookie.split(";")[0])
    const text = await response.text()
    const location = response.headers.get("location")
    if (location !== null) return this.open(new URL(location, url).href)
    const hidden = [...text.matchAll(/<input type="hidden"[^>]* name="(\w+)"[^>]* value="([^"]*)"/g)]
    const action = unescaped(/<form[^>]*\saction="([^"]*)"/.exec(text)?.[1] ?? "")
    const fields = Object.fromEntries(hidden.map(([, name, value]) => [name, unescaped(value)]))
    return { url, status: response.status, text, action: new URL(action, url).href, fields }
  }

  submit({ action, fields }: Page, typed: Record<string, string> = {}): Promise<Page> {
    return this.open(action, { ...fields, ...typed })
  }
}
