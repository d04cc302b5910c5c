import { markup } from "./markup.js"

export const style = markup`
:root { --ink: #16212e; --soft: #566475; --rule: #e2e7ed; --paper: #fff; --page: #f3f5f8; --accent: #0b6b63 }
.full, .fully_protected { --colour: #0b6b63 } .selective { --colour: #4db6a6 } .visibility_only { --colour: #f0b849 }
.inactive { --colour: #d9705a } .unmanaged { --colour: #c3cbd6 } .cause { --colour: #d9705a }
.critical { --colour: #b3362b } .high { --colour: #e8834a } .medium { --colour: #f0c35b } .low { --colour: #9fd3c7 }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif }
header { background: #12303a; color: #fff; padding: 40px 0 84px }
header > *, main, footer { max-width: 1040px; margin: 0 auto; padding: 0 24px }
header p { color: #b5cdd2 }
h1 { font-size: 32px; line-height: 1.25; letter-spacing: -.02em; padding-block: 4px; overflow-wrap: anywhere }
h2 { font-size: 19px; letter-spacing: -.01em; margin: 0 }
h3 { font-size: 14px; margin: 24px 0 8px }
.kicker { font-size: 12px; font-weight: 600; letter-spacing: .1em; text-transform: uppercase }
main { margin-top: -56px; display: grid; gap: 20px; grid-template-columns: minmax(0, 1fr) }
section { background: var(--paper); border: 1px solid var(--rule); border-radius: 12px; padding: 24px 28px }
section > p, .more { color: var(--soft); margin: 2px 0 16px }
section > p:last-child, .more { margin-bottom: 0 } .more { font-size: 13px; margin-top: 10px }
footer { color: var(--soft); font-size: 13px; padding-block: 20px 40px }
.summary { display: grid; grid-template-columns: 176px minmax(0, 1fr); gap: 36px; align-items: center }
.summary h2 { font-size: 22px; margin-bottom: 10px }
.ring circle { fill: none; stroke: var(--colour, var(--rule)); stroke-width: 14 }
.ring text { text-anchor: middle; font-size: 9px; fill: var(--soft) } .ring .headline { font-size: 25px; font-weight: 700; fill: var(--ink) }
.legend { display: flex; flex-wrap: wrap; gap: 4px 18px; list-style: none; margin: 0; padding: 0; font-size: 13px; color: var(--soft) }
.legend b { color: var(--ink) }
.legend i { display: inline-block; width: 10px; height: 10px; border-radius: 3px; margin-right: 6px; background: var(--colour) }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(120px, 1fr)); gap: 16px; margin: 20px 0 0; padding-top: 18px; border-top: 1px solid var(--rule) }
dl div { display: flex; flex-direction: column-reverse; justify-content: flex-end }
dt { color: var(--soft); font-size: 13px; line-height: 1.3 } dd { margin: 0; font-size: 26px; font-weight: 700; letter-spacing: -.02em }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 0 36px } .pair h3 { margin-top: 8px } .pair > * { min-width: 0 }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th { color: var(--soft); font-size: 12px; font-weight: 600; text-align: left; white-space: nowrap }
th, td { padding: 7px 16px 7px 0; border-bottom: 1px solid var(--rule); vertical-align: baseline }
th:last-child, td:last-child { padding-right: 0 } tr:last-child td { border-bottom: 0 }
.name { font-weight: 600; overflow-wrap: anywhere; min-width: 14em } .number { text-align: right; white-space: nowrap; width: 1% }
.soft { color: var(--soft) } .short { color: var(--soft); white-space: nowrap } .chart { width: 42%; min-width: 90px; vertical-align: middle }
.rule, .traffic { min-width: 13em; overflow-wrap: anywhere } .rule b { font-weight: 600 } small { display: block; color: var(--soft); font-size: 12.5px }
.tag { padding: 2px 8px; border-radius: 9px; font-size: 12px; background: #fbe9e5; color: #96301f } .tag.allow { background: #e1f2ef; color: var(--accent) }
.today h3 { margin-top: 0 } .today .bar { height: 22px; margin-bottom: 10px }
.bar { display: block; width: 100%; height: 12px; border-radius: 3px } .bar rect, .plot path { fill: var(--colour) }
.plot { display: block; width: 100%; margin-bottom: 8px } .plot text { font-size: 11px; fill: var(--soft) } .plot .grid { stroke: var(--rule) }
.plot .area { fill: var(--accent); opacity: .12 } .plot .line { fill: none; stroke: var(--accent); stroke-width: 2; stroke-linejoin: round }
.dot { fill: var(--accent) }
@media (max-width: 720px) {
  .summary, .pair { grid-template-columns: minmax(0, 1fr); gap: 20px } .ring { width: 160px; margin: auto }
  section { padding: 18px 16px } header > *, main, footer { padding-inline: 12px } h1 { font-size: 26px } .name { min-width: 8em }
}
@media print {
  body { background: none } header { padding-top: 24px } section { border-radius: 8px } tr, .pair, .summary { break-inside: avoid }
  h2, h3, section > p { break-after: avoid } main { display: block } section + section { margin-top: 14px }
}
`
