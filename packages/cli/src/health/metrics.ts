import type { InvalidInput, Thresholds, ThresholdsPatch } from "@firebreak/core"
import { Console, Effect, Option, Record } from "effect"
import { columns } from "../command/columns.js"
import { type Command, defineCommand } from "../command/Command.js"
import { Failure } from "../command/Failure.js"
import { optional, optionOf, type Syntax } from "../command/Flag.js"
import { databaseFlags } from "../database/Location.js"
import { operate } from "./operate.js"

const metrics = ["cpu", "memory", "disk", "replicationLag"] as const

/** Such as `all=off,disk=90`. Later settings win, and a number also switches its metric on. */
const settings: Syntax<ThresholdsPatch> = {
  placeholder: "SETTINGS",
  expected: `a list such as cpu=90,disk=off, in which ${metrics.map(optionOf).join(", ")} take a number, on or off, and all takes on or off`,
  parse: (text) => {
    const patch: { -readonly [K in keyof ThresholdsPatch]: ThresholdsPatch[K] } = {}
    for (const setting of text.split(",")) {
      const [, name, word, digits] = /^([a-z-]+)=(?:(on|off)|(\d{1,9}))$/.exec(setting.trim()) ?? []
      const named = metrics.filter((metric) => optionOf(metric) === name || (name === "all" && word !== undefined))
      if (named.length === 0) return Option.none()
      for (const metric of named) {
        patch[metric] = { ...patch[metric], enabled: word !== "off", ...(digits && { threshold: Number(digits) }) }
      }
    }
    return Option.some(patch)
  }
}

const show = (thresholds: Thresholds): string =>
  columns(
    Record.collect(thresholds, (metric, { enabled, threshold }) => {
      const rule = metric === "replicationLag" ? `warns above ${threshold} s` : `warns from ${threshold}%`
      return [optionOf(metric), enabled ? rule : `off (otherwise ${rule})`] as const
    })
  )

const blame = ({ path: [metric], reason }: InvalidInput): Failure =>
  new Failure({ message: `The threshold of ${optionOf(String(metric))} ${reason}` })

export const metricsCommand: Command = defineCommand({
  details: [
    "A change holds at once for every server on the database. For example:",
    "",
    "  firebreak metrics --write disk=85,replication-lag=60",
    "  firebreak metrics --write cpu=off",
    "  firebreak metrics --write all=on"
  ].join("\n"),
  flags: { ...databaseFlags, write: optional(settings, "Set thresholds, or switch metrics on or off") },
  run: (flags) =>
    operate(flags, (health) =>
      Effect.flatMap(
        flags.write === null
          ? health.thresholds()
          : Effect.catchTag(health.updateThresholds(flags.write), "InvalidInput", blame),
        (thresholds) => Console.log(show(thresholds))
      )
    )
})
