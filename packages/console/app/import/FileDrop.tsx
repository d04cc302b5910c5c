import { FileText, type LucideIcon } from "lucide-react"
import { type DragEvent, type ReactNode, useState } from "react"
import { FileTrigger } from "react-aria-components"
import { messageOf } from "../api/problems.js"
import { Button } from "../ui/Button.js"
import { counted, formatNumber } from "../ui/format.js"
import { Empty, Notice } from "../ui/states.js"

/** Files as the API takes them. */
export interface Upload {
  /** Stands for the files in the key of a read. */
  readonly id: number
  readonly files: ReadonlyArray<{ readonly name: string; readonly base64: string }>
}

/** The server's limit. It is tested here too, so that a file of gigabytes is not read first. */
const mostMebibytes = 23
let uploads = 0

const base64Of = (file: File): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.addEventListener("load", () => resolve(file.size === 0 ? "" : String(reader.result).replace(/^[^,]*,/, "")))
    reader.addEventListener("error", () =>
      reject(new Error(`The browser cannot read ${file.name}. Is it a folder? Choose the files in it`))
    )
    reader.readAsDataURL(file)
  })

/** Names with numbers sort as a person would put them, so that logs come in the order of time. */
const { compare } = new Intl.Collator("en", { numeric: true })

const uploadOf = async (files: ReadonlyArray<File>, oversizeAdvice: string): Promise<Upload> => {
  const mebibytes = files.reduce((sum, { size }) => sum + size, 0) / 2 ** 20
  if (mebibytes > mostMebibytes) {
    const size = formatNumber(Math.ceil(mebibytes * 10) / 10)
    throw new Error(`That is ${size} MiB, and one import here takes ${mostMebibytes} MiB. ${oversizeAdvice}`)
  }
  const sorted = files.toSorted((a, b) => compare(a.name, b.name))
  return {
    id: ++uploads,
    files: await Promise.all(sorted.map(async (file) => ({ name: file.name, base64: await base64Of(file) })))
  }
}

interface Props {
  readonly title: string
  readonly icon: LucideIcon
  /** Which files it takes. */
  readonly children: string
  readonly oversizeAdvice: string
  readonly value: Upload | null
  readonly onChange: (upload: Upload | null) => void
}

export const FileDrop = ({ title, icon, children, oversizeAdvice, value, onChange }: Props): ReactNode => {
  const [isOver, setOver] = useState(false)
  const [error, setError] = useState<unknown>(null)
  const take = (files: FileList | null): void => {
    if (!files?.length) return
    setError(null)
    uploadOf([...files], oversizeAdvice).then(onChange, (cause: unknown) => {
      onChange(null)
      setError(cause)
    })
  }
  const hover = (event: DragEvent): void => {
    event.preventDefault()
    setOver(event.type === "dragover")
    if (event.type === "drop") take(event.dataTransfer.files)
  }
  const chooser = (
    <FileTrigger allowsMultiple onSelect={take}>
      <Button variant={value ? "plain" : "primary"}>{value ? "Choose other files" : "Choose files"}</Button>
    </FileTrigger>
  )
  return (
    <>
      <div className="file-drop" data-over={isOver || undefined} onDragOver={hover} onDragLeave={hover} onDrop={hover}>
        {value ? (
          <div className="row spread">
            <span className="row">
              <FileText aria-hidden />
              <strong>{value.files[0]?.name}</strong>
              {value.files.length > 1 && (
                <span className="muted">and {counted(value.files.length - 1, "more file")}</span>
              )}
            </span>
            <span className="row">
              <Button variant="quiet" onPress={() => onChange(null)}>
                Start again
              </Button>
              {chooser}
            </span>
          </div>
        ) : (
          <Empty icon={icon} title={title} action={chooser}>
            {children} Up to {mostMebibytes} MiB at once.
          </Empty>
        )}
      </div>
      {error !== null && <Notice tone="bad">{messageOf(error)}</Notice>}
    </>
  )
}
