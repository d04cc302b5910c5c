const invisible = /[\s\p{Cc}\p{Cf}]/u

/** A cell's text less what nobody sees at its ends, with one kind of line break and of space. */
export const cleaned = (text: string): string => {
  let [start, end] = [0, text.length]
  while (start < end && invisible.test(text.charAt(start))) start++
  while (end > start && invisible.test(text.charAt(end - 1))) end--
  return text.slice(start, end).replace(/\r\n?/g, "\n").replaceAll("\u00A0", " ")
}

/** Texts that a reader would take for the same have the same folded form. */
export const folded = (text: string): string =>
  cleaned(text)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\p{Cf}/gu, "")
    .replace(/\s+/g, " ")

/** What people write in a cell that has no value. `NA` is not among them, since it is also North America. */
export const isPlaceholder = (text: string): boolean => /^(?:[-–—?]+|n\/a|null)$/i.test(text)

/** What a spreadsheet shows for a formula that failed. */
export const isErrorValue = (text: string): boolean =>
  /^#(?:N\/A|(?:REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC)!|NAME\?)$/.test(text)
