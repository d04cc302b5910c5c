import type { ReactNode } from "react"
import { api } from "../../api/client.js"
import { useRead } from "../../api/queries.js"
import { Select, TextField } from "../../ui/fields.js"
import { Loaded } from "../../ui/states.js"

interface Props {
  readonly value: string
  /** Undefined once the record is stored, since its key then cannot change. */
  readonly onChange: ((key: string) => void) | undefined
}

/** The key of a label or of a label group. */
export const KeyField = ({ value, onChange }: Props): ReactNode => {
  const keys = useRead(["label keys"], ({ signal }) => api.labelDimensions.list({ signal }))
  return onChange === undefined ? (
    <TextField label="Key" isReadOnly value={value} />
  ) : (
    <Loaded from={keys}>
      {(found) => (
        <Select
          label="Key"
          name="key"
          options={Object.fromEntries(found.map(({ key }) => [key, key]))}
          value={value}
          onChange={onChange}
        />
      )}
    </Loaded>
  )
}
