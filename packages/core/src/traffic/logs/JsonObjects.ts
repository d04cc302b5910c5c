import { unreadable } from "./record.js"

/** An Azure record holds a minute of one interface's flows. */
const longestObject = 64 * 2 ** 20

const [lineFeed, quote, backslash, openBrace, closeBrace, openBracket] = [...'\n"\\{}['].map((mark) =>
  mark.charCodeAt(0)
)

/**
 * Finds the records in JSON text of any size, so that each can be parsed by itself. They may stand one to a line, in a
 * list, or in Azure's `{"records": [...]}`. It only counts braces outside strings, and leaves all else to `JSON.parse`,
 * so it also hands on what is damaged: a line that was cut short, or text between the records.
 */
export class JsonObjects {
  /** The start of the present record, from earlier pieces. */
  private held = ""
  private state: "between" | "object" | "string" | "escape" | "rubbish" = "between"
  private depth = 0
  private line = 1
  private firstLine = 1
  private hasList = false
  private previous = 0

  constructor(private readonly onObject: (text: string, line: number) => void) {}

  write(text: string): void {
    let start = 0
    const emit = (end: number): void => {
      const whole = this.held + text.slice(start, end)
      this.held = ""
      this.state = "between"
      this.onObject(whole, this.firstLine)
    }
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index)
      // A brace at the very start of a line begins a record, so the one before it was cut short.
      if (this.state === "object" && code === openBrace && this.previous === lineFeed) emit(index)
      if (code === lineFeed) {
        if (this.state !== "between" && this.state !== "object") emit(index)
        this.line++
      } else if (this.state === "string") {
        if (code === quote) this.state = "object"
        else if (code === backslash) this.state = "escape"
      } else if (this.state === "object") {
        if (code === quote) this.state = "string"
        else if (code === openBrace) this.depth++
        else if (code === closeBrace && --this.depth === 0) emit(index + 1)
        else if (code === openBracket && !this.hasList) this.enterList(this.held + text.slice(start, index))
      } else if (this.state === "escape") {
        this.state = "string"
      } else if (this.state === "between" && !/[\s,[\]}]/.test(text.charAt(index))) {
        this.state = code === openBrace ? "object" : "rubbish"
        ;[start, this.depth, this.firstLine, this.hasList] = [index, 1, this.line, false]
      }
      this.previous = code
    }
    if (this.state !== "between") this.held += text.slice(start)
    if (this.held.length > longestObject) throw unreadable(`has a record of over 64 MiB at line ${this.firstLine}`)
  }

  end(): void {
    if (this.state !== "between") this.onObject(this.held, this.firstLine)
  }

  private enterList(before: string): void {
    this.hasList = true
    if (!/^\{\s*"records"\s*:\s*$/.test(before)) return
    this.held = ""
    this.state = "between"
  }
}
