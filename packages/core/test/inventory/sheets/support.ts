import { org, start } from "../../fixtures.js"

/** Each text is the lines of one file. */
const filesOf = (given) =>
  [given].flat().map((content, at) => ({
    name: `${"abcd"[at]}.csv`,
    content: typeof content === "string" ? content.replace(/^ +/gm, "").trim() : content
  }))

export const importerFor =
  (engine) =>
  (files, options = {}) =>
    engine.workloadSheets.import(org, { files: filesOf(files), ...options })

export const arrange = async (ports?) => {
  const engine = await start(ports)
  const all = async () => (await engine.workloads.list(org, { limit: 10_000 })).items
  return {
    engine,
    all,
    run: importerFor(engine),
    /** A line for each workload: its hostname or name, its addresses and its labels. */
    estate: async () =>
      (await all()).map(({ hostname, name, interfaces, labelRecords }) =>
        [
          hostname || name,
          ...interfaces.map(({ address, cidrBlock }) => (cidrBlock === null ? address : `${address}/${cidrBlock}`)),
          ...labelRecords.map(({ key, value }) => `${key}=${value}`).sort()
        ].join(" ")
      ),
    labelValues: async () => (await engine.labels.list(org)).items.map(({ value }) => value)
  }
}

export const problemsOf = ({ problems }) => problems.map(({ row, cause }) => `${row} ${cause}`)
export const notesOf = ({ notes }) => notes.map(({ row, cause }) => `${row} ${cause}`)
export const unreadOf = ({ columns }) => columns.flatMap(({ heading, field }) => (field === null ? heading : []))
export const unchanged = (numUnchanged: number) => ({ outcome: "applied", changes: [], problems: [], numUnchanged })
