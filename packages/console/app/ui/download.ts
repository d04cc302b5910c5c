/** Has the browser save something as a file of this name. */
export const download = (name: string, content: BlobPart, type = "text/csv"): void => {
  const link = document.createElement("a")
  link.href = URL.createObjectURL(new Blob([content], { type }))
  link.download = name
  link.click()
  // A browser may still be asking where to save it.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}
