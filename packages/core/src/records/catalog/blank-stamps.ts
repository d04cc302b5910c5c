import type { Stored } from "./Kind.js"

const nobody = { type: "system", id: null } as const

/** The stamps of a record that no transaction has made. */
export const blankStamps: Omit<Stored, "id"> = {
  revision: 0,
  createdAt: "",
  createdBy: nobody,
  updatedAt: "",
  updatedBy: nobody,
  deletedAt: null,
  deletedBy: null
}
