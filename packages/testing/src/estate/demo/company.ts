import type { OrgId } from "@firebreak/core"
import { Effect } from "effect"
import { buildEstate } from "../build.js"
import type { Estate, WorkloadSpec } from "../model.js"
import type { Step } from "../steps.js"
import { applicationHosts, applicationRuleSets } from "./applications.js"
import { buildDemoFlows } from "./flows.js"

/** Hosts named `app-role-env-n`, one for each address. */
const tier = (
  [app, role, env]: readonly [string, string, string],
  addresses: ReadonlyArray<string>,
  spec: WorkloadSpec = {}
): Record<string, WorkloadSpec> =>
  Object.fromEntries(
    addresses.map((address, index) => [
      `${app}-${role}-${env}-${index + 1}`,
      { ...spec, address, labels: { app, role, env, loc: app === "hr" ? "dublin" : "virginia" } }
    ])
  )

const full = { mode: "full" } as const
const selective = { mode: "selective" } as const
const watching = { mode: "visibility_only" } as const
const windows = { os: "win-x86_64-server" }

const payments = {
  scope: { app: "payments", env: "prod" },
  rules: [
    { name: "The payments API uses its ledger", from: { role: "api" }, to: { role: "db" }, services: "PostgreSQL" },
    { name: "Payments calls the card network", from: { role: "api" }, to: "ipList:Card network", services: "HTTPS" }
  ]
}

const checkout = { to: { role: "api" }, services: "tcp/8443", extraScope: true }

/**
 * A retailer, half of the way into segmentation. Its pending change narrows who may call the payments API to the
 * shop's web tier, and so would cut off the shop's workers, which send refunds there.
 */
export const demoEstate: Estate = {
  workloads: {
    ...tier(["shop", "lb", "prod"], ["10.1.1.5"], full),
    ...tier(["shop", "web", "prod"], ["10.1.1.11", "10.1.1.12", "10.1.1.13"], full),
    ...tier(["shop", "db", "prod"], ["10.1.1.21", "10.1.1.22"], full),
    ...tier(["shop", "cache", "prod"], ["10.1.1.31"], full),
    ...tier(["shop", "worker", "prod"], ["10.1.1.41", "10.1.1.42"], full),
    ...tier(["shop", "web", "staging"], ["10.2.1.11"], selective),
    ...tier(["shop", "db", "staging"], ["10.2.1.21"], selective),
    ...tier(["shop", "web", "dev"], ["10.3.1.11"], watching),
    ...tier(["shop", "db", "dev"], ["10.3.1.21"], { mode: "idle" }),
    ...tier(["shop", "worker", "dev"], ["10.3.1.41"], { ...watching, offline: true }),
    ...tier(["payments", "api", "prod"], ["10.1.2.11", "10.1.2.12"], full),
    ...tier(["payments", "db", "prod"], ["10.1.2.21"], full),
    ...tier(["hr", "web", "prod"], ["10.1.3.11"], { ...selective, ...windows }),
    ...tier(["hr", "db", "prod"], ["10.1.3.21"], { ...watching, ...windows }),
    ...tier(["infra", "jump", "prod"], ["10.1.9.5"], full),
    ...tier(["infra", "monitor", "prod"], ["10.1.9.10"], selective),
    ...tier(["infra", "dns", "prod"], ["10.1.9.53"]),
    ...tier(["infra", "backup", "prod"], ["10.1.9.60"]),
    ...applicationHosts
  },
  labelGroups: { "Non-production": { key: "env", labels: ["staging", "dev"] } },
  services: {
    HTTPS: "tcp/443",
    PostgreSQL: "tcp/5432",
    "SQL Server": "tcp/1433",
    Redis: "tcp/6379",
    Metrics: "tcp/9100"
  },
  ipLists: {
    Offices: ["192.168.0.0/16", "!192.168.200.0/24", "2001:db8:10::/48"],
    "Admin VPN": ["172.16.8.10-172.16.8.99"],
    "Card network": ["203.0.113.0/28", "*.cards.example.com"]
  },
  ruleSets: {
    Shop: {
      scope: { app: "shop", env: ["prod", "@Non-production"] },
      rules: [
        { name: "Customers reach the shop", from: "ipList:any", to: { role: "lb" }, services: "HTTPS" },
        { name: "The balancer reaches the web tier", from: { role: "lb" }, to: { role: "web" }, services: "tcp/8080" },
        {
          name: "The shop uses its database",
          from: { role: ["web", "worker"] },
          to: { role: "db" },
          services: "PostgreSQL"
        },
        { name: "The web tier uses the cache", from: { role: "web" }, to: { role: "cache" }, services: "Redis" },
        { name: "The databases replicate", from: { role: "db" }, to: { role: "db" }, services: "PostgreSQL" }
      ]
    },
    Payments: {
      ...payments,
      rules: [...payments.rules, { ...checkout, name: "The shop takes payments", from: { app: "shop", env: "prod" } }]
    },
    HR: {
      scope: { app: "hr", env: "prod" },
      rules: [
        { name: "Staff reach the HR portal", from: "ipList:Offices", to: { role: "web" }, services: "HTTPS" },
        { name: "The HR portal uses its database", from: { role: "web" }, to: { role: "db" }, services: "SQL Server" }
      ]
    },
    "Core services": {
      rules: [
        { name: "Admins reach the jump host", from: "ipList:Admin VPN", to: { role: "jump" }, services: "tcp/22" },
        {
          name: "The jump host reaches everything",
          from: { role: "jump" },
          to: "all",
          services: ["tcp/22", "tcp/3389"]
        },
        { name: "Monitoring scrapes everything", from: { role: "monitor" }, to: "all", services: ["Metrics", "ICMP"] },
        {
          name: "Databases are backed up",
          from: { role: "db", env: "prod" },
          to: { role: "backup" },
          services: "HTTPS"
        },
        { name: "Everything looks up names", from: "all", to: { role: "dns" }, services: "udp/53" }
      ],
      denyRules: [{ name: "No Telnet", from: "ipList:any", to: "all", services: "S-TELNET", override: true }]
    },
    ...applicationRuleSets
  },
  boundaries: {
    "Keep non-production out of production": {
      from: { env: "@Non-production" },
      to: { env: "prod" },
      services: "All Services"
    }
  },
  assertions: {
    "Only production reaches the ledger": {
      from: { env: ["staging", "dev"] },
      reaches: "never",
      to: { app: "payments", role: "db" },
      services: "tcp/5432"
    }
  },
  pending: {
    ruleSets: {
      Payments: {
        ...payments,
        rules: [
          ...payments.rules,
          { ...checkout, name: "The shop's web tier takes payments", from: { app: "shop", env: "prod", role: "web" } }
        ]
      }
    }
  }
}

/** Fills an empty org with `demoEstate` and a week of its traffic. */
export const buildDemo = (orgId: OrgId): Step =>
  Effect.zipRight(buildEstate(orgId, demoEstate), buildDemoFlows(orgId, demoEstate))
