import { readFile } from "node:fs/promises"

/** The agent as one file that needs only Node, for a server to hand to its hosts. Save it as `firebreak-agent.cjs`. */
export const agentFile = (): Promise<Uint8Array> => readFile(new URL("../bin/firebreak-agent.cjs", import.meta.url))
