// The server refuses parameters that do more than describe one rule, and says why: see core's ip-tables-statements.ts.
// They reach a program that runs as root, so the agent does not rely on that. A test holds the two checks together.

const word = String.raw`"(?:[^"\\\p{Cc}\p{Zl}\p{Zp}]|\t|\\["\\])*"|[!#-&(-\[\]-~]+`
const line = new RegExp(String.raw`^[ \t]*(?:(?:${word})(?:[ \t]+|$))*$`, "u")

/** Well short of the length at which iptables-restore splits a line. */
const mostBytes = 4096

/** A long option may be cut short, so no beginning of one of these may follow two dashes. */
const reserved =
  " append check delete-chain exact flush goto help insert ipv4 ipv6 jump line-numbers list-rules match modprobe" +
  " new-chain numeric policy rename-chain replace table verbose version wait-interval zero"

const target =
  /^(ACCEPT|DROP|REJECT|RETURN|(NF)?LOG|AUDIT|[DS]NAT|[DS]NPT|MASQUERADE|REDIRECT|NETMAP|(CONN)?(SEC)?MARK|HMARK|CLASSIFY|DSCP|TOS|ECN|TTL|HL|TCPMSS|TCPOPTSTRIP|CHECKSUM|TPROXY|SYNPROXY|TEE|NFQUEUE)$/

/** Whether the text, after `-A CHAIN`, can do nothing but append one rule that refers to no other chain. */
export const isOneRule = (parameters: string): boolean => {
  if (Buffer.byteLength(parameters) > mostBytes || !line.test(parameters)) return false
  const words = Array.from(parameters.matchAll(new RegExp(word, "gu")), ([each]) => each.replace(/^"|"$/g, ""))
  return words.every((each, index) => {
    const next = words[index + 1] ?? ""
    if (/^(-j|--jump)$/.test(each)) return target.test(next)
    if (/^(-m|--match)$/.test(each)) return /^(?!connlabel$)[a-z][a-z\d]*$/.test(next)
    if (each === "--pol") return words.slice(0, index).includes("policy")
    if (!each.startsWith("--")) return !each.startsWith("-") || /^-[psdiof]$/.test(each)
    const name = each.slice(2).replace(/=.*/, "")
    return name.includes(" ") || !reserved.includes(` ${name}`)
  })
}
