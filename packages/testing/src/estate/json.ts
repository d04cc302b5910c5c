import { mistake } from "@firebreak/core/internal"
import { validated } from "../input.js"
import { Estate } from "./model.js"

const utf8 = new TextDecoder("utf-8", { fatal: true })

const lineAt = (text: string, position: number): number => text.slice(0, position).split("\n").length

/** `JSON.parse` keeps only the last of two equal names, which would lose a workload or a ruleset without a word. */
const refuseRepeats = (text: string): void => {
  const open: Array<Set<string>> = []
  for (const { 0: token, 1: quoted = "", 2: colon, index } of text.matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push(new Set())
    else if (token === "}") open.pop()
    else if (colon !== undefined) {
      const name: string = JSON.parse(quoted)
      if (open.at(-1)?.has(name))
        throw mistake(`has the name ${quoted} twice, the second time on line ${lineAt(text, index)}`)
      open.at(-1)?.add(name)
    }
  }
}

const textOf = (bytes: Uint8Array): string => {
  try {
    return utf8.decode(bytes)
  } catch {
    throw mistake("is not UTF-8 text. Save it as UTF-8")
  }
}

/** Reads JSON in UTF-8, and throws `InvalidInput` for anything else. */
export const parseJson = (source: Uint8Array | string): unknown => {
  const text = typeof source === "string" ? source.replace(/^\uFEFF/, "") : textOf(source)
  try {
    const value: unknown = JSON.parse(text)
    refuseRepeats(text)
    return value
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error
    const place = (_: string, position: string): string => `on line ${lineAt(text, Number(position))}`
    throw mistake(
      `is not valid JSON: ${error.message.replace(/in JSON at position (\d+).*/, place).replace(/\s+/g, " ")}`
    )
  }
}

/** Reads an estate from the text or the bytes of a JSON file. A mistake throws `InvalidInput`, which says where it is. */
export const parseEstate = (source: Uint8Array | string): Estate => validated(Estate, parseJson(source))
