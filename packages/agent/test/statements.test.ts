import { searchSettings } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { flawIn } from "../../core/src/records/ip-tables-statements.js"
import { isOneRule } from "../src/iptables/parameters.js"

const reasonFor = (parameters) => flawIn([{ tableName: "filter", chainName: "INPUT", parameters }])?.reason

const plain = [
  "",
  "  -p tcp\t--dport 22 -j ACCEPT ",
  "! -s 10.0.0.0/8 -i eth+ -f --jump DROP",
  '-m comment --comment "it\'s \\"fine\\" -F \\\\ café" -j LOG --log-prefix "-- in: "',
  "-m policy --dir in --pol ipsec -j RETURN",
  "--match recent --set --name ssh",
  "-m statistic --mode nth --every 2 -m helper --helper ftp -j CHECKSUM --checksum-fill",
  "-p tcp --dport=80 -j REDIRECT --to 8080",
  `-m comment --comment "${"é".repeat(2036)}x"`
]

const refused = [
  ...["\n", "\r", "\r\n", "\v", "\f", "\0", "\x1b", "\x85", "\u2028", "\u2029"].flatMap((end) => [
    [`-j ACCEPT${end}COMMIT`, "one line"],
    [`-m comment --comment "a${end}b"`, "one line"]
  ]),
  [`-m comment --comment "${"é".repeat(2037)}"`, "4096 bytes"],
  ...['--comment "open', "--comment 'a b'", '-"F"', '"-"F', '"\\-F"', "\\-F", '"a""b"', "-j\u00a0DROP"].map((each) => [
    each,
    "quotes"
  ]),
  ...["-t nat", "-tnat", "-F", '"-F"', "-fF", "-P INPUT DROP", "-A OTHER", "-M x", "-g X", "-jX", "-6", "-h", "-"].map(
    (each) => [each, "one dash"]
  ),
  ...["--table nat", "--table=nat", "--t=nat", '"--ta" nat'].map((each) => [each, "--table"]),
  ...["--modprobe=x", "--mod x"].map((each) => [each, "--modprobe"]),
  ...["--flush", "--fl", "--pol INPUT DROP", "--app OTHER", "--go X", "--new X", "--z", "--"].map((each) => [
    each,
    "short form"
  ]),
  ...["-j DOCKER", '--jump "FIREBREAK-INPUT"', "-j SET --add-set theirs src", "-j"].map((each) => [each, "no chain"]),
  ...["--ju DOCKER", "--jump=DOCKER", "--mat connlabel"].map((each) => [each, "in full"]),
  ["-m connlabel --label 120 --set", "connlabel"],
  ["-m ../x", "name of a match"]
]

describe("the parameters of a statement", () => {
  it.each(plain)("may be %j", (parameters) => {
    expect([reasonFor(parameters), isOneRule(parameters)]).toEqual([undefined, true])
  })

  it.each(refused)("may not be %j", (parameters, reason) => {
    expect([reasonFor(parameters), isOneRule(parameters)]).toEqual([expect.stringContaining(reason), false])
  })

  it("are judged alike by the server and the agent", () => {
    const targets = /: (.*)/.exec(reasonFor("-j"))[1].split(", ")
    const words = [...plain.slice(0, -1), ...refused.map(([each]) => each.slice(0, 60))].flatMap((each) =>
      each.split(" ")
    )
    const piece = fc.oneof(
      fc.constantFrom(...words, ...targets.map((target) => `-j ${target}`)),
      fc.stringMatching(/^"?--[a-z]{1,2}[ =]?"?$/),
      fc.string({ maxLength: 3 })
    )
    const { seed, effort } = searchSettings()
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 3 }), fc.constantFrom(" ", " ", "", "\t"), (pieces, space) => {
        expect(isOneRule(pieces.join(space))).toBe(reasonFor(pieces.join(space)) === undefined)
      }),
      { seed, numRuns: 3000 * effort }
    )
  })
})
