/** Turns the number that an xlsx cell stores into the text that its author meant. */
export type NumberFormat = (value: number) => string

/** A spreadsheet shows 15 digits, and what it stores beyond them is noise. */
export const plainNumber: NumberFormat = (value) => String(Number(value.toPrecision(15)))

const isBuiltInDate = (id: number): boolean =>
  (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58)

/** Quoted text, escaped characters, colours and locales hold letters that stand for no part of a date. */
const isDate = (code: string): boolean => /[dmyhs]/i.test(code.replace(/"[^"]*"|[\\_*].|\[[^\]]*\]|general/gi, ""))

/** A date is a number of days since an epoch, which is in 1904 for workbooks from old Macs. */
const dateFormat =
  (isFrom1904: boolean): NumberFormat =>
  (days) => {
    const date = new Date(
      (isFrom1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30)) + Math.round(days * 86_400) * 1000
    )
    if (Number.isNaN(date.getTime())) return plainNumber(days)
    const [day = "", time = ""] = date.toISOString().split(/[T.]/)
    return Number.isInteger(days) ? day : days < 1 ? time : `${day} ${time}`
  }

/** Dates come out as `2025-03-31`, and a format of zeros keeps those of `007` and `1.10`. Others change nothing. */
export const numberFormatOf = (id: number, given: string | undefined, isFrom1904: boolean): NumberFormat => {
  const code = given?.slice(0, 255) ?? (id === 2 ? "0.00" : undefined)
  if (code === undefined ? isBuiltInDate(id) : isDate(code)) return dateFormat(isFrom1904)
  const [, whole, decimals = ""] = /^(0+)(?:\.(0{1,15}))?$/.exec(code ?? "") ?? []
  if (whole === undefined) return plainNumber
  return (value) => (value < 0 ? plainNumber(value) : value.toFixed(decimals.length).padStart(code?.length ?? 0, "0"))
}
