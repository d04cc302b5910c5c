/**
 * The form in which names of users and groups are compared. A letter that only resembles a capital, such as the Kelvin
 * sign, is left alone: folding it would let one account of a directory pass for another.
 */
export const foldName = (name: string): string =>
  name.replace(/\p{Lu}/gu, (letter) => (letter.toLowerCase().toUpperCase() === letter ? letter.toLowerCase() : letter))
