import { pick } from "../arbitraries/choices.js"
import type { Model } from "./Model.js"

export type Job = "pending" | "done" | "cancelled" | "gone"
export type JobCommand = "run" | "cancel" | "download" | "delete"

/** One background traffic query, seen whenever the server is at rest. `run` lets a runner take it. */
export const job: Model<Job, JobCommand, Job> = {
  initial: "pending",
  command: pick("download", "download", "run", "run", "cancel", "cancel", "delete"),
  step: (state, command) => {
    switch (command) {
      case "run":
        return state === "pending" ? "done" : state
      case "cancel":
        return state === "pending" ? "cancelled" : null
      case "download":
        return state === "done" ? state : null
      case "delete":
        return state === "gone" ? null : "gone"
    }
  },
  show: (state) => state
}
