import { type ReactNode, useMemo } from "react"
import { type Described, Select, TextField } from "../ui/fields.js"
import { oneOf, type UrlState, useUrlState } from "../ui/url.js"

const windows = {
  hour: "The last hour",
  day: "The last 24 hours",
  week: "The last 7 days",
  month: "The last 30 days",
  all: "All recorded flows",
  dates: "Between dates"
}

const hoursBack: Partial<Record<keyof typeof windows, number>> = { hour: 1, day: 24, week: 168, month: 720 }

export type WindowKey = "window" | "since" | "until"

export interface Dates {
  readonly start_date?: string
  readonly end_date?: string
}

/** The window that the URL names. It is fixed when it is chosen, so that all questions about one view are about the same flows. */
export const useWindow = (): Dates => {
  const [{ window, since, until }] = useUrlState<WindowKey>()
  return useMemo(() => {
    if (window === "dates") return { start_date: since, end_date: until }
    const hours = hoursBack[oneOf(windows, window) ?? "all"]
    return hours === undefined ? {} : { start_date: new Date(Date.now() - hours * 3_600_000).toISOString() }
  }, [window, since, until])
}

/** The window as it stands in the URL, for a link to another screen that has one. */
export const useWindowSearch = (): UrlState<WindowKey> => {
  const [{ window, since, until }] = useUrlState<WindowKey>()
  return { window, since, until }
}

const DayField = ({ label, name }: { readonly label: string; readonly name: "since" | "until" }): ReactNode => {
  const [url, setUrl] = useUrlState<WindowKey>()
  return (
    <TextField
      label={label}
      type="date"
      defaultValue={url[name]}
      // A year passes through 0002, 0020 and 0202 while it is typed.
      onChange={(day) => !day.startsWith("0") && setUrl({ [name]: day })}
    />
  )
}

export const WindowFields = ({ isLabelHidden }: Pick<Described, "isLabelHidden">): ReactNode => {
  const [url, setUrl] = useUrlState<WindowKey>()
  return (
    <>
      <Select
        label="Window"
        isLabelHidden={isLabelHidden}
        options={windows}
        value={oneOf(windows, url.window) ?? "all"}
        onChange={(window) => setUrl({ window, since: undefined, until: undefined })}
      />
      {url.window === "dates" && (
        <>
          <DayField label="First day (UTC)" name="since" />
          <DayField label="Last day (UTC)" name="until" />
        </>
      )}
    </>
  )
}
