/** What scripts/build-agent.js writes into the agent's one file. */
export interface Built {
  readonly version: string
  /** The text of each systemd unit, by its name. */
  readonly units: Readonly<Record<string, string>>
}

declare const FIREBREAK_BUILT: Built | undefined

/** Null when the agent runs from its source. */
export const built: Built | null = typeof FIREBREAK_BUILT === "undefined" ? null : FIREBREAK_BUILT
