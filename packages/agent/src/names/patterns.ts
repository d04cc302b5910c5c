/** DNS ignores case and a final dot. */
export const normalName = (name: string): string => name.toLowerCase().replace(/\.$/, "")

/** A name in a packet may hold any bytes. Only one that a policy could spell is learned. */
export const isHostName = (name: string): boolean => name.length <= 253 && /^[\w-]{1,63}(?:\.[\w-]{1,63})*$/.test(name)

export const isWildcard = (pattern: string): boolean => pattern.includes("*")

/** After a mismatch only the last `*` takes one more character, so no pattern takes longer than its length times the name's. */
const fits = (pattern: string, name: string): boolean => {
  let [inPattern, inName] = [0, 0]
  let star: { readonly resumeAt: number; takenUpTo: number } | null = null
  while (inName < name.length) {
    if (pattern[inPattern] === "*") star = { resumeAt: ++inPattern, takenUpTo: inName }
    else if (pattern[inPattern] === name[inName]) [inPattern, inName] = [inPattern + 1, inName + 1]
    else if (star === null || name[star.takenUpTo] === ".") return false
    else [inPattern, inName] = [star.resumeAt, ++star.takenUpTo]
  }
  return /^\**$/.test(pattern.slice(inPattern))
}

/** Tests a normal name against patterns as the server does: `*` stands for any characters within one label. */
export const matcherOf = (patterns: ReadonlyArray<string>): ((name: string) => boolean) => {
  const all = new Set(patterns.map(normalName))
  const wildcards = [...all].filter(isWildcard)
  return (name) => all.has(name) || wildcards.some((pattern) => fits(pattern, name))
}
