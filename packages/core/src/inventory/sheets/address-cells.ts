import { Either } from "effect"
import { type Address, familyOf, parseAddress, parseBlock } from "../../base/addresses/address.js"
import type { WorkloadInterface } from "../../records/workloads.js"
import { quoted } from "./model.js"
import { cleaned, isPlaceholder } from "./text.js"

/** One address of a cell, as in `eth0:10.0.0.1/24`. The name and the prefix may be left out. */
export interface WrittenAddress {
  readonly name: string | null
  readonly text: string
  readonly address: Address
  readonly prefix: number | null
}

/** What people write where a host has no fixed address. */
export const isNoAddress = (cell: string): boolean =>
  isPlaceholder(cell) || /^(?:na|none|dhcp|tbd|unknown|0\.0\.0\.0)$/i.test(cell)

/** A prefix's length, or a netmask. */
const prefixIn = (text: string): number | undefined => {
  if (/^\d{1,3}$/.test(text)) return Number(text)
  const mask = text.includes(":") ? undefined : parseAddress(text)
  return mask === undefined ? undefined : /^(1+)0*$/.exec(mask.toString(2).padStart(32, "0"))?.[1]?.length
}

const unnamed = (item: string): WrittenAddress | undefined => {
  const [, inBrackets, plain, suffix] = /^(?:\[([^\]]+)\]|([^/%]+)(?:%[\w.-]+)?)(?:\/(.+))?$/.exec(item) ?? []
  const text = inBrackets ?? plain ?? ""
  const [address, prefix] = [parseAddress(text), suffix === undefined ? null : prefixIn(suffix)]
  const isTooLong = (prefix ?? 0) > (text.includes(":") ? 128 : 32)
  return address === undefined || prefix === undefined || isTooLong ? undefined : { name: null, text, address, prefix }
}

/**
 * A name may hold a colon, as `eth0:1` does. Before a bare IPv6 address it may not, nor may it be a hexadecimal number,
 * or a slip in that address would be read as a name and another address.
 */
const named = (item: string): WrittenAddress | undefined => {
  const whole = unnamed(item)
  if (whole !== undefined) return whole
  const first = item.indexOf(":")
  const isHex = /^[\da-f]{0,4}:/i.test(item)
  for (const colon of [item.lastIndexOf(":["), isHex ? -1 : first, item.lastIndexOf(":")]) {
    const [name, rest] = [cleaned(item.slice(0, colon)), colon > 0 ? unnamed(item.slice(colon + 1).trim()) : undefined]
    if (rest !== undefined && parseAddress(name) === undefined) return { ...rest, name }
  }
  return undefined
}

/** The addresses of an item are all good or all bad, since a space may part two of them or lie within a name. */
const addressesInItem = (item: string): ReadonlyArray<WrittenAddress> | undefined => {
  const words = item.split(/\s+/).filter((word) => word !== "/")
  const each = words.flatMap((word) => named(word) ?? [])
  if (words.length > 1 && each.length === words.length && !/\s255\./.test(item)) return each
  const one = named(item.replace(/ ?\/ ?| (?=255\.)/, "/"))
  return one && [one]
}

const mostCellLength = 65_536

/** The addresses of a cell, or why it holds none. */
export const addressesIn = (cell: string): Either.Either<Array<WrittenAddress>, string> => {
  if (cell.length > mostCellLength) return Either.left("The cell of addresses is too long")
  const all: Array<WrittenAddress> = []
  for (const item of cell.split(/[;,|\n]/).map(cleaned)) {
    const found = item === "" ? [] : addressesInItem(item)
    if (found === undefined) return Either.left(`${quoted(item)} is not an IP address`)
    all.push(...found)
  }
  return Either.right(all)
}

/** Such as `10.1.2.0/24`, which names a network and no host on it. */
export const isSubnet = ({ text, address, prefix }: WrittenAddress): boolean =>
  prefix !== null && prefix < 31 && familyOf(address) === 4 && parseBlock(`${text}/${prefix}`)?.first === address

/** The cell that `addressesIn` reads back. An IPv6 address is in brackets where it would otherwise run into the name. */
export const addressCellOf = (interfaces: ReadonlyArray<WorkloadInterface>): string =>
  interfaces
    .flatMap(({ name, address, cidrBlock }) => {
      if (address === null) return []
      const needsBrackets = address.includes(":") && /^[\da-f]{1,4}$|:/i.test(name)
      return `${name}:${needsBrackets ? `[${address}]` : address}${cidrBlock === null ? "" : `/${cidrBlock}`}`
    })
    .join(";")
