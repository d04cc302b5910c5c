/** One reason for a refusal. Programs go by the token, and the message is for people. */
export interface Problem {
  readonly token: string
  readonly message: string
}

/** The server answered with another status than 2xx or 304. */
export class RequestFailed extends Error {
  override readonly name = "RequestFailed"
  readonly status: number
  readonly headers: Headers

  constructor(
    request: Request,
    response: Response,
    readonly problems: ReadonlyArray<Problem>
  ) {
    const reasons = problems.map(({ message }) => `: ${message}`).join("")
    super(`${request.method} ${new URL(request.url).pathname} answered ${response.status}${reasons}`)
    this.status = response.status
    this.headers = response.headers
  }
}
