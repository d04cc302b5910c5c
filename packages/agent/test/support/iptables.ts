import { execFileSync, spawnSync } from "node:child_process"
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratchFolder } from "../../../../test-support/folder.js"
import { draft, everyone, type Lab } from "./lab.js"
import { type Namespace, namespaces } from "./network.js"

export const iptables = {
  isMet:
    namespaces.isMet &&
    ["iptables-nft", "ip6tables-legacy"].every((name) => spawnSync("unshare", ["--net", name, "-S"]).status === 0),
  advice: "They need root, network namespaces, and the packages iptables, nftables and iproute2."
}

/** An environment in which `iptables` is of the given kind. */
export const choosing = (kind: "nft" | "legacy") => {
  const here = scratchFolder()
  const real = execFileSync("sh", ["-c", `command -v xtables-${kind}-multi`], { encoding: "utf8" }).trim()
  for (const name of ["iptables", "ip6tables"]) {
    for (const job of ["save", "restore"]) symlinkSync(real, join(here, `${name}-${job}`))
  }
  return { PATH: `${here}:${process.env.PATH}` }
}

/** The rules of both families, with the chains that are not built in and the policies that are not to accept. */
export const listed = (host: Namespace, kind = "nft") =>
  host
    .exec("sh", "-c", `iptables-${kind}-save; ip6tables-${kind}-save`)
    .split("\n")
    .filter((line) => /^(-A|:\S+ (-|DROP))/.test(line))
    .map((line) => line.replace(/ \[\d+:\d+\]$/, ""))

/** Each statement is its table, its chain and its parameters. */
export const customRule = (ip_version: "4" | "6", ...statements: Array<string>) => ({
  enabled: true,
  ip_version,
  actors: everyone,
  statements: statements.map((statement) => {
    const [table_name, chain_name, ...words] = statement.split(" ")
    return { table_name, chain_name, parameters: words.join(" ") }
  })
})

/** Gives the function that provisions other custom rules for every host, with other changes to their ruleset. */
export const customRuleSet = async (lab: Lab) => {
  const { href } = await lab.create(`${draft}/rule_sets`, { name: "custom", scopes: [[]] })
  return async (ip_tables_rules: Array<unknown>, more = {}) => {
    await lab.server.ok("PUT", href, { ip_tables_rules, ...more })
    await lab.provision()
  }
}
