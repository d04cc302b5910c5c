/** HTML that is safe to put in a page. Only the `markup` template makes it, so every other text is escaped. */
class Markup {
  constructor(readonly text: string) {}
}
export type { Markup }

export type Content = Markup | string | number | null | false | ReadonlyArray<Content>

/** Control and format characters are replaced, since some of them reorder the text around a name. */
const escaped = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, "\uFFFD").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)

const textOf = (content: Content): string => {
  if (content === null || content === false) return ""
  if (content instanceof Markup) return content.text
  return typeof content === "object" ? content.map(textOf).join("") : escaped(String(content))
}

export const markup = (parts: TemplateStringsArray, ...contents: ReadonlyArray<Content>): Markup =>
  new Markup(parts.map((part, index) => part + textOf(contents[index] ?? null)).join(""))
