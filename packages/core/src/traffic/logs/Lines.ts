/** Far more than any row takes. The rest of a longer line is dropped, so that it cannot fill memory. */
export const longestLine = 16_384

export interface Line {
  readonly text: string
  readonly ending: string
  readonly number: number
}

/** Cuts pieces of text into lines that end with LF, CRLF or CR. */
export class Lines {
  private rest = ""
  private number = 0

  constructor(private readonly onLine: (line: Line) => void) {}

  write(piece: string): void {
    const text = this.rest + piece
    let start = 0
    let [lf, cr] = [text.indexOf("\n"), text.indexOf("\r")]
    // A CR at the very end may be the first half of a CRLF.
    while (lf >= 0 || (cr >= 0 && cr < text.length - 1)) {
      const isCr = cr >= 0 && (lf < 0 || cr < lf)
      const [end, ending] = isCr ? [cr, lf === cr + 1 ? "\r\n" : "\r"] : [lf, "\n"]
      this.emit(text.slice(start, end), ending)
      start = end + ending.length
      if (lf >= 0 && lf < start) lf = text.indexOf("\n", start)
      if (isCr) cr = text.indexOf("\r", start)
    }
    this.rest = text.slice(start)
    if (this.rest.length > longestLine + 2) this.rest = this.rest.slice(0, longestLine + 1) + (cr < 0 ? "" : "\r")
  }

  end(): void {
    if (this.rest !== "") this.emit(this.rest.replace(/\r$/, ""), "")
    this.rest = ""
  }

  private emit(text: string, ending: string): void {
    this.onLine({
      text: text.length > longestLine ? text.slice(0, longestLine + 1) : text,
      ending,
      number: ++this.number
    })
  }
}
