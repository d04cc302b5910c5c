import { RequestFailed } from "@firebreak/client"

/** What a form itself finds wrong with a field. Thrown in an action, it shows at that field like a refusal. */
export class Mistake extends Error {
  constructor(
    readonly field: string,
    message: string
  ) {
    super(message)
  }
}

export const statusOf = (error: unknown): number | undefined =>
  error instanceof RequestFailed ? error.status : undefined

const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".")

/** The server names other records by href, which says nothing to a person but their kind. */
const withoutHrefs = (text: string): string =>
  text.replace(/\/orgs\/\d+(?:\/[\w-]+)*\/([a-z_]+)s\/[\w-]+/g, (_, kind: string) => {
    const noun = kind
      .replace(/ie$/, "y")
      .replace(/^sec_/, "")
      .replace("rule_set", "ruleset")
      .replace("ip_", "IP_")
      .replaceAll("_", " ")
    return `${/^[aeioI]/.test(noun) ? "an" : "a"} ${noun}`
  })

/** The reasons that the server gives, such as those for one item of a bulk call. */
export const reasonsText = (problems: ReadonlyArray<{ readonly message: string }>): string =>
  problems.map(({ message }) => sentence(withoutHrefs(message))).join(" ")

/** What went wrong, in words for the person at the screen. */
export const messageOf = (error: unknown): string => {
  if (error instanceof RequestFailed) {
    return reasonsText(error.problems) || `The server answered with status ${error.status}.`
  }
  if (error instanceof TypeError && /fetch|network|load failed/i.test(error.message))
    return "The server cannot be reached."
  return error instanceof Error ? sentence(error.message) : "Something went wrong."
}

/**
 * The causes of a refusal by the field that each is about, of the given ones. The server starts a message about a field
 * with that field's path, and names a field that must be unique in the token.
 */
export const causesByField = (error: unknown, fields: ReadonlyArray<string>): Record<string, string> => {
  if (error instanceof Mistake && fields.includes(error.field)) return { [error.field]: error.message }
  const causes: Record<string, string> = {}
  for (const { token, message } of error instanceof RequestFailed ? error.problems : []) {
    const [, path, reason] = /^([a-z_]+)(?:[.[]\S*)? (.*)/s.exec(message) ?? []
    const taken = /unique|in_use/.test(token)
      ? fields.findLast((field) => `_${token}_`.includes(`_${field}_`))
      : undefined
    if (taken !== undefined) causes[taken] = sentence(withoutHrefs(message))
    else if (path !== undefined && fields.includes(path)) causes[path] = sentence(`this ${withoutHrefs(reason ?? "")}`)
  }
  return causes
}
