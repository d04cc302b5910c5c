export const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)

/** A path in core's terms, as the client would write it. */
export const wirePath = (path: ReadonlyArray<string | number>): string =>
  path
    .map((step, index) => (typeof step === "number" ? `[${step}]` : `${index > 0 ? "." : ""}${snakeCase(step)}`))
    .join("")
