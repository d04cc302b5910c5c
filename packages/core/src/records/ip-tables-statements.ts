// What a custom iptables statement may say. Its parameters become one line of input to `iptables-restore`, run as root,
// and they must only describe one rule of the chain to which that line appends.
//
// iptables takes its options with getopt, after it has removed the quotes. So any word that begins with a dash may be an
// option, several short ones can share a word, and a long one can be cut short. The Linux agent makes the same check.
import { utf8ToBytes } from "@noble/hashes/utils"
import { derived } from "../base/runtime/derived.js"
import type { IpTablesRule } from "./rule-sets.js"

type Statement = IpTablesRule["statements"][number]

const chainsOf: Record<Statement["tableName"], ReadonlyArray<Statement["chainName"]>> = {
  filter: ["INPUT", "FORWARD", "OUTPUT"],
  nat: ["PREROUTING", "INPUT", "OUTPUT", "POSTROUTING"],
  mangle: ["PREROUTING", "INPUT", "FORWARD", "OUTPUT", "POSTROUTING"]
}

/** iptables-restore reads 10,240 bytes at a time, and takes the rest of a longer line for another command. */
const mostBytes = 4096

const shortOptions = ["-p", "-s", "-d", "-i", "-o", "-f", "-m", "-j"]

/** The options of iptables itself that say something other than what a rule matches and does. */
const commands = `append check delete delete-chain exact flush goto help insert ipv4 ipv6 line-numbers list list-rules
  modprobe new-chain numeric policy rename-chain replace table verbose version wait wait-interval zero`.split(/\s+/)

/** The targets that act on the packet or its connection alone. Any other name may be somebody's chain. */
const targets =
  `ACCEPT AUDIT CHECKSUM CLASSIFY CONNMARK CONNSECMARK DNAT DNPT DROP DSCP ECN HL HMARK LOG MARK MASQUERADE
  NETMAP NFLOG NFQUEUE REDIRECT REJECT RETURN SECMARK SNAT SNPT SYNPROXY TCPMSS TCPOPTSTRIP TEE TOS TPROXY TTL`.split(
    /\s+/
  )

const wordPattern = /(?:"((?:[^"\\]|\\["\\])*)"|([!#-&(-[\]-~]+))(?:[ \t]+|$)/gy

/** The words without their quotes, or null if iptables might split the text in another way. */
const wordsOf = (parameters: string): Array<string> | null => {
  const text = parameters.replace(/^[ \t]+/, "")
  const found = [...text.matchAll(wordPattern)]
  return found.map(([whole]) => whole).join("") === text ? found.map(([, quoted, bare]) => quoted ?? bare ?? "") : null
}

const flawInWord = (word: string, index: number, words: ReadonlyArray<string>): string | undefined => {
  const value = words[index + 1] ?? ""
  if (word === "-j" || word === "--jump") {
    return targets.includes(value)
      ? undefined
      : `must jump to one of these targets, and to no chain: ${targets.join(", ")}`
  }
  if (word === "-m" || word === "--match") {
    if (value === "connlabel")
      return "must not use the match connlabel, since the agent keeps its own state in those labels"
    return /^[a-z][a-z\d]*$/.test(value) ? undefined : "must have the name of a match after -m"
  }
  if (!word.startsWith("-") || shortOptions.includes(word)) return undefined
  if (!word.startsWith("--")) {
    return `must describe one rule, with no table or command. A word with one dash, quoted or not, must be one of ${shortOptions.join(", ")}`
  }
  const [name = ""] = word.slice(2).split("=")
  if (word === "--pol" && words.slice(0, index).includes("policy")) return undefined
  const command = commands.find((each) => each.startsWith(name))
  if (command !== undefined) return `must describe one rule, so it cannot hold --${command} or a short form of that`
  const cutShort = ["jump", "match"].find((each) => each.startsWith(name))
  return cutShort && `must have --${cutShort} in full, with its value as the next word`
}

const flawInParameters = (parameters: string): string | undefined => {
  if (/(?!\t)[\p{Cc}\p{Zl}\p{Zp}]/u.test(parameters)) {
    return "must be one line, with no line break or control character. Give each rule a statement of its own"
  }
  if (utf8ToBytes(parameters).length > mostBytes) return `must be at most ${mostBytes} bytes in UTF-8`
  const words = wordsOf(parameters)
  return words === null
    ? 'must have double quotes around each whole word that holds a space, a single quote or anything but ASCII, and a backslash only within those, as \\" or \\\\'
    : words.map(flawInWord).find((flaw) => flaw !== undefined)
}

export interface StatementFlaw {
  readonly path: readonly [index: number, field: keyof Statement]
  readonly reason: string
}

/** The first reason why the statements must not reach a host, or null. Release 0.1.0 stored any text. */
export const flawIn = derived((statements: ReadonlyArray<Statement>): StatementFlaw | null => {
  for (const [index, { tableName, chainName, parameters }] of statements.entries()) {
    const chains = chainsOf[tableName]
    if (!chains.includes(chainName)) {
      return { path: [index, "chainName"], reason: `must be a chain of the table ${tableName}: ${chains.join(", ")}` }
    }
    const reason = flawInParameters(parameters)
    if (reason !== undefined) return { path: [index, "parameters"], reason }
  }
  return null
})
