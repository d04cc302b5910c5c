import type { Locator, Page } from "playwright-core"
import { expect, it } from "vitest"
import { accountWith, choose, describeInBrowser, expectSound, openAs, pick, startServer, textOf } from "./support.js"

const draft = "/orgs/1/sec_policy/draft"
const hostile = "<img src=x onerror=alert(1)>"

const press = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true }).click()
const fill = (within: Locator, name: string, text: string) =>
  within.getByRole("textbox", { name, exact: true }).fill(text)
const tab = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Policy" }).getByRole("link", { name, exact: true }).click()

/** The text of what a locator finds, on one line. */
const wordsOf = (locator: Locator) =>
  expect.poll(
    async () =>
      (await locator.allInnerTexts())
        .join(" ")
        .replace(/\s+/g, " ")
        .replace(/ (?=[,.])/g, ""),
    { timeout: 60_000 }
  )

const submit = (dialog: Locator) => dialog.locator("button[type=submit]").click()
const finish = async (dialog: Locator) => {
  await submit(dialog)
  await dialog.waitFor({ state: "hidden" })
}

const named = async (server, path: string, name: string) =>
  (await server.get(`${path}?name=${encodeURIComponent(name)}`)).find((record) => record.name === name)

/** References to an org's labels, by `key=value`. */
const labelsOf = async (server) =>
  Object.fromEntries((await server.get("/orgs/1/labels")).map(({ href, key, value }) => [`${key}=${value}`, { href }]))

const content = ({ updated_at: _at, updated_by: _by, ...record }) => record

describeInBrowser("the console's policy", () => {
  it("writes a ruleset and its rules, and keeps what a form does not show or somebody else changed", async () => {
    const server = await startServer("--demo")
    const label = await labelsOf(server)
    const page = await openAs(server, "/policy")
    const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")]
    await wordsOf(main).toContain("Changed in the draft")
    await expectSound(page, "rulesets")

    await press(page, "New ruleset")
    await fill(dialog, "Name", "Shop")
    await submit(dialog)
    await textOf(dialog).toContain("Choose the labels that the rules are about.")
    await pick(dialog, "Scope", "app=shop", "app shop")
    await pick(dialog, "Scope", "not env=dev", "except env dev")
    await submit(dialog)
    await textOf(dialog.locator("[data-invalid]").first()).toMatch(/^Name/)
    await fill(dialog, "Name", hostile)
    await expectSound(page, "ruleset-form")
    await finish(dialog)
    await textOf(page.getByRole("heading", { level: 1 })).toBe(hostile)
    await wordsOf(main).toContain("app shop with any env except env dev")
    const { href, scopes } = await named(server, `${draft}/rule_sets`, hostile)
    expect(scopes).toEqual([
      [
        { label: label["app=shop"], exclusion: false },
        { label: label["env=dev"], exclusion: true }
      ]
    ])

    await press(page, "New allow rule")
    await pick(dialog, "From", "all", "All workloads")
    await pick(dialog, "From", "role=web", "role web")
    await pick(dialog, "To", "role=db", "role db")
    await submit(dialog)
    await textOf(dialog).toContain("Choose a service or a port.")
    await expectSound(page, "new-rule")
    await pick(dialog, "On", "9000-9010", "tcp/9000-9010")
    const sources = dialog.getByRole("combobox", { name: "From", exact: true })
    await sources.fill("env=prod")
    await page.keyboard.press("Tab")
    await submit(dialog)
    await textOf(page.locator(".popover")).toContain("“env=prod” is not picked yet.")
    await expectSound(page, "unpicked")
    await textOf(dialog).toContain("“env=prod” is not picked yet.")
    expect((await server.get(href)).rules).toEqual([])
    await sources.clear()
    await page.keyboard.press("Tab")
    // Escape does not close a form that has been typed in.
    await page.keyboard.press("Escape")
    await finish(dialog)
    await wordsOf(main).toContain("Allow role web to reach role db on tcp/9000-9010")

    await press(page, "New deny rule")
    await pick(dialog, "From", "Offices", "IP list Offices")
    await pick(dialog, "To", "shop-db-prod-1", "workload shop-db-prod-1")
    await pick(dialog, "On", "Redis", "service Redis")
    await dialog.getByLabel("Override").check()
    await finish(dialog)
    await wordsOf(main).toContain("Always deny IP list Offices access to workload shop-db-prod-1 on Redis")
    const stored = await server.get(href)
    expect(stored).toMatchObject({
      rules: [
        {
          consumers: [{ label: label["role=web"] }],
          providers: [{ label: label["role=db"] }],
          ingress_services: [{ proto: 6, port: 9000, to_port: 9010 }],
          unscoped_consumers: false
        }
      ],
      deny_rules: [{ override: true, consumers: [{ ip_list: {} }], providers: [{ workload: {} }] }]
    })

    const ports = { service_ports: [{ proto: 6, port: 80 }], apply_to: "host_only", labels: [] }
    const virtual = await server.ok("POST", `${draft}/virtual_services`, { name: "Storefront", ...ports })
    const programs = await server.ok("POST", `${draft}/services`, {
      name: "Browser",
      windows_egress_services: [{ process_name: "edge.exe" }]
    })
    const group = await server.ok("POST", "/orgs/1/security_principals", { name: "Staff", sid: "S-1-5-21-1-2-3-513" })
    const rich = await server.ok("POST", `${href}/sec_rules`, {
      enabled: true,
      consumers: [{ actors: "ams" }, { label: label["env=dev"], exclusion: true }, { actors: "container_host" }],
      providers: [{ virtual_service: virtual }, { label: label["role=db"] }, { label: label["role=cache"] }],
      ingress_services: [{ proto: 17 }],
      resolve_labels_as: { providers: ["workloads", "virtual_services"], consumers: ["workloads"] },
      sec_connect: true,
      unscoped_consumers: true,
      network_type: "non_brn",
      egress_services: [programs],
      consuming_security_principals: [group],
      use_workload_subnets: ["consumers"],
      external_data_set: "cmdb",
      external_data_reference: "7"
    })
    await page.reload()
    await wordsOf(main).toContain(
      "Allow All workloads with any env except env dev, or Container hosts, in or outside the scope, to reach role db or " +
        "role cache, or virtual service Storefront on every udp port Only traffic that IPsec protects. Only off the " +
        "corporate network. Only from the programs of Browser. Only for users in Staff. The whole subnets of the sources count."
    )
    await expectSound(page, "ruleset")
    const richName = `Rule ${rich.href.split("/").at(-1)}`
    await press(page, `Edit ${richName}`)
    await pick(dialog, "To", "role=web", "role web")
    await fill(dialog, "Description", "mine")
    const theirs = { description: "theirs", ingress_services: [{ proto: 17, port: 53 }] }
    await server.ok("PUT", rich.href, theirs)
    await submit(dialog)
    await textOf(dialog).toContain("You both changed “Description”.")
    expect(await server.get(rich.href)).toMatchObject({ ...theirs, providers: rich.providers })
    await expectSound(page, "rule-form")
    await finish(dialog)
    expect(content(await server.get(rich.href))).toEqual({
      ...content(rich),
      ...theirs,
      description: "mine",
      providers: [...rich.providers, { label: label["role=web"], exclusion: false }]
    })

    await press(page, `Delete ${richName}`)
    await finish(dialog)
    await press(page, "Edit ruleset")
    await dialog.getByLabel("Enabled").uncheck()
    await press(dialog, "Add a scope")
    await submit(dialog)
    await textOf(dialog).toContain("Scope 2 is empty.")
    await pick(dialog, "Scope 2", "app=hr", "app hr")
    await finish(dialog)
    expect(content(await server.get(href))).toEqual({
      ...content(stored),
      enabled: false,
      scopes: [...scopes, [{ label: label["app=hr"], exclusion: false }]]
    })
    await textOf(main).toContain("This ruleset is disabled")
    await press(page, "Delete ruleset")
    await finish(dialog)
    await page.getByRole("link", { name: "Payments", exact: true }).click()
    expect((await server.call("GET", href)).status).toBe(404)
    await wordsOf(main).toContain("Deleted in the draft")
    await press(page.getByRole("listitem").filter({ hasText: "uses its ledger" }), /^Edit/)
    await dialog.getByRole("combobox", { name: "On", exact: true }).fill("tcp/5433")
    await page.getByRole("option", { name: "tcp/5433" }).waitFor()
    await page.keyboard.press("Enter")
    await page.keyboard.press("Tab")
    await finish(dialog)
    await wordsOf(main).toMatch(
      /PostgreSQL or tcp\/5433 .* In the active policy: Allow role api to reach role db on PostgreSQL /
    )
    await expectSound(page, "ruleset-pending")

    await page.getByRole("link", { name: "Rulesets" }).click()
    await tab(page, "Check a connection")
    await pick(page, "From", "shop-worker-prod-1")
    await pick(page, "To", "10.1.2.11")
    await pick(page, "On", "8443", "tcp/8443")
    await page.reload()
    await wordsOf(main).toContain("would change this from allowed to blocked")
    await wordsOf(main).toContain("Decided by Allow app shop with env prod, in or outside the scope, to reach role api")
    await wordsOf(main).toContain("No rule allows inbound TCP 8443 from shop-worker-prod-1")
    await expectSound(page, "check")
    await press(page, "Swap the two ends")
    await pick(page, "To", "pay.cards.example.com")
    await pick(page, "On", "HTTPS", "service HTTPS")
    await wordsOf(main).toContain("Decided by Allow role api to reach IP list Card network on HTTPS In Payments")
    await pick(page, "On", "Browser", "service Browser")
    await wordsOf(main).toContain("has no protocol or port to ask about")
    await server.ok("POST", `${draft}/services`, { name: "Unprovisioned", service_ports: [{ proto: 6, port: 443 }] })
    await pick(page, "On", "Unprovisioned")
    await wordsOf(main).toMatch(/The active policy does not have this service.* Under the draft Allowed/)
  })

  it("edits services, IP lists, labels, label groups, boundaries and assertions", async () => {
    const server = await startServer()
    const prod = await server.ok("POST", "/orgs/1/labels", { key: "env", value: "live" })
    const windows = await server.ok("POST", `${draft}/services`, {
      name: "Printing",
      process_name: "spoolsv",
      windows_services: [{ service_name: "Spooler", process_name: "spoolsv.exe", proto: 6, port: 515 }]
    })
    const offices = await server.ok("POST", `${draft}/ip_lists`, {
      name: "Offices",
      ip_ranges: [
        { from_ip: "10.0.0.0/8", description: "two\nlines" },
        { from_ip: "10.9.0.0/16", exclusion: true }
      ],
      fqdns: [{ fqdn: "*.example.com", description: "ours" }]
    })
    await server.ok("POST", "/orgs/1/sec_policy", {})
    const page = await openAs(server, "/policy/services")
    const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")]

    await press(page, "New service")
    await fill(dialog, "Name", hostile)
    await submit(dialog)
    await textOf(dialog).toContain("Give at least one port.")
    await fill(dialog, "Ports", "icmp/3/4\ntcp/70000")
    await submit(dialog)
    await textOf(dialog).toContain("A number in “tcp/70000” must be")
    await expectSound(page, "service-form")
    await fill(dialog, "Ports", "icmp/3/4\n7000/TCP")
    await finish(dialog)
    expect((await named(server, `${draft}/services`, hostile)).service_ports).toEqual([
      { proto: 1, icmp_type: 3, icmp_code: 4 },
      { proto: 6, port: 7000 }
    ])
    await press(page, "Edit Printing")
    await textOf(dialog).toContain("service Spooler, spoolsv.exe, tcp/515")
    await fill(dialog, "Name", "Print")
    await finish(dialog)
    expect(content(await server.get(windows.href))).toEqual({
      ...content(windows),
      name: "Print",
      update_type: "update"
    })
    await wordsOf(main).toContain("In the active policy: named “Printing”")
    await expectSound(page, "services")
    await page.getByRole("searchbox").fill("7000")
    await textOf(page.getByRole("list", { name: "Services" }).getByRole("link")).toBe(hostile)

    await tab(page, "IP lists")
    await page.getByRole("link", { name: "Offices" }).click()
    await dialog.waitFor()
    await page.reload()
    const lines = await dialog.getByLabel("Addresses").inputValue()
    await fill(dialog, "Addresses", `${lines}\n172.16.0.300`)
    await submit(dialog)
    await textOf(dialog).toContain("“172.16.0.300” must be")
    await expectSound(page, "ip-list-form")
    await fill(dialog, "Addresses", `${lines}\n172.16.0.5-172.16.0.9 # VPN`)
    await finish(dialog)
    expect(await server.get(offices.href)).toMatchObject({
      ip_ranges: [...offices.ip_ranges, { from_ip: "172.16.0.5", to_ip: "172.16.0.9", description: "VPN" }],
      fqdns: offices.fqdns
    })

    await tab(page, "Labels")
    await press(page, "New label")
    await choose(dialog, "Key", "env")
    await fill(dialog, "Value", "lab")
    await finish(dialog)
    await press(page, "Edit live")
    await fill(dialog, "Value", "prod")
    await finish(dialog)
    const label = await labelsOf(server)
    expect(label["env=prod"].href).toBe(prod.href)

    await tab(page, "Label groups")
    await press(page, "New label group")
    await fill(dialog, "Name", "Testing")
    await choose(dialog, "Key", "env")
    await pick(dialog, "Labels", "lab", "env lab")
    await expectSound(page, "label-group-form")
    await finish(dialog)
    const group = await named(server, `${draft}/label_groups`, "Testing")
    expect(group).toMatchObject({ key: "env", labels: [label["env=lab"]] })

    await tab(page, "Boundaries")
    await press(page, "New boundary")
    await fill(dialog, "Name", "Keep testing out")
    await pick(dialog, "From", "Testing", "env group Testing")
    await pick(dialog, "To", "prod", "env prod")
    await pick(dialog, "On", "All Services")
    await finish(dialog)
    await wordsOf(main).toContain("Deny env group Testing access to env prod on All Services")
    expect(await server.get(`${draft}/enforcement_boundaries`)).toMatchObject([
      { consumers: [{ label_group: { href: group.href } }], providers: [{ label: label["env=prod"] }] }
    ])

    for (const env of ["lab", "prod"])
      await server.ok("POST", "/orgs/1/workloads", { name: `${env}-1`, labels: [label[`env=${env}`]] })
    await tab(page, "Assertions")
    await press(page, "New assertion")
    await fill(dialog, "Name", "No SSH into production")
    await submit(dialog)
    await textOf(dialog).toContain("Choose labels, or “All workloads”.")
    await pick(dialog, "From", "not prod", "except env prod")
    await pick(dialog, "To", "prod", "env prod")
    await submit(dialog)
    await textOf(dialog).toContain("Give ports, or “any” for all traffic.")
    await fill(dialog, "On", "tcp/22")
    await finish(dialog)
    await wordsOf(main).toContain(
      "All workloads with any env except env prod must never reach env prod on tcp/22 Broken"
    )
    await expectSound(page, "assertions")
    expect(await server.get("/orgs/1/analysis/assertions")).toMatchObject([
      { reaches: "never", sources: [{ label: label["env=prod"], exclusion: true }], services: [{ proto: 6, port: 22 }] }
    ])

    await tab(page, "Labels")
    await press(page, "Delete prod")
    for (const use of ["1 workload: prod-1", "1 boundary: Keep testing out", "1 assertion: No SSH into production"])
      await wordsOf(dialog).toContain(use)
    expect(await dialog.getByRole("button", { name: "Delete the label" }).isDisabled()).toBe(true)
    await expectSound(page, "label-in-use")
    await press(dialog, "Cancel")

    await tab(page, "Assertions")
    await press(page, "Edit No SSH into production")
    await fill(dialog, "On", "any")
    await expectSound(page, "assertions-form")
    await finish(dialog)
    await wordsOf(main).toContain("on all traffic Broken")
    await press(page, "Delete No SSH into production")
    await finish(dialog)
    await textOf(main).toContain("There is no assertion yet.")
    await tab(page, "IP lists")
    await press(page, "Delete Offices")
    await textOf(dialog).toContain("Nothing in the draft uses it.")
    await server.ok("PUT", offices.href, { description: "still needed" })
    await submit(dialog)
    await textOf(dialog).toContain("Somebody else has changed this meanwhile")
    await textOf(dialog).toContain("still needed")
    // This edit comes between the console's last look and its write.
    await page.route(`**${offices.href}`, async (route) => {
      if (route.request().method() === "DELETE")
        await server.ok("PUT", offices.href, { description: "at the last moment" })
      await route.continue()
    })
    await submit(dialog)
    await textOf(dialog).toContain("at the last moment")
    expect(await server.get(offices.href)).toMatchObject({ update_type: "update" })
    await page.unrouteAll()
    await finish(dialog)
    await textOf(main).toContain("Deleted in the draft")
    expect(await server.get(offices.href)).toMatchObject({ update_type: "delete" })
    await expectSound(page, "ip-lists")
  })

  it("offers a scoped or a read-only user only what they may do", async () => {
    const server = await startServer("--demo")
    const changers = /^(New|Edit|Delete) /

    const reader = await openAs(server, "/policy/ip-lists", await accountWith(server, "read_only"))
    await reader.getByRole("link", { name: "Offices", exact: true }).click()
    await wordsOf(reader.getByRole("dialog")).toContain("except 192.168.200.0/24")
    expect(await reader.getByRole("dialog").getByRole("textbox").count()).toBe(0)
    await press(reader, "Close")
    for (const name of ["Boundaries", "Services", "Labels", "Label groups", "Rulesets"]) {
      await tab(reader, name)
      await reader.getByRole("list", { name, exact: true }).waitFor()
      expect(await reader.getByRole("button", { name: changers }).count()).toBe(0)
    }
    await reader.getByRole("link", { name: "Shop", exact: true }).click()
    await wordsOf(reader.getByRole("main")).toContain("Allow role web or role worker to reach role db on PostgreSQL")
    expect(await reader.getByRole("button", { name: changers }).count()).toBe(0)

    const [outsider] = await server.get("/orgs/1/workloads?name=shop-web-prod-1")
    const payments = await named(server, `${draft}/rule_sets`, "Payments")
    const { consumers: _, ...ledger } = payments.rules[0]
    await server.ok("POST", `${payments.href}/sec_rules`, {
      ...ledger,
      consumers: [{ workload: { href: outsider.href } }],
      unscoped_consumers: true
    })
    const manager = await accountWith(server, "limited_ruleset_manager", "app=payments")
    const [principal] = await server.get(`/orgs/1/auth_security_principals?name=${manager.username}`)
    await server.ok("POST", "/orgs/1/permissions", {
      role: { href: "/orgs/1/roles/ruleset_manager" },
      scope: [{ label: (await labelsOf(server))["app=hr"] }],
      auth_security_principal: { href: principal.href }
    })
    const page = await openAs(server, "/policy", manager)
    const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")]
    await textOf(page.getByRole("list", { name: "Rulesets" }).getByRole("link")).toBe("HR\nPayments")
    await textOf(page.getByRole("listitem").filter({ has: page.getByRole("button", { name: /^Delete/ }) })).toMatch(
      /^HR(?![^]*Payments)/
    )
    await page.getByRole("link", { name: "Payments" }).click()
    await wordsOf(main).toContain("workload (outside your scope)")
    await wordsOf(main).not.toContain("In the active policy")
    const reachingOut = page.getByRole("listitem").filter({ hasText: "in or outside the scope" })
    expect(await reachingOut.getByRole("button").count()).toBe(0)
    expect(await page.getByRole("button", { name: "Delete ruleset" }).count()).toBe(0)

    await page.getByRole("link", { name: "Rulesets" }).click()
    await press(page, "New ruleset")
    await fill(dialog, "Name", "Payments, more")
    await finish(dialog)
    await press(page, "New allow rule")
    expect(await dialog.getByLabel("outside the scope").count()).toBe(0)
    await dialog.getByRole("combobox", { name: "From", exact: true }).fill("Offices")
    await page.getByText("Nothing matches.").waitFor()
    await pick(dialog, "From", "all", "All workloads")
    await pick(dialog, "To", "payments-db", "workload payments-db-prod-1")
    await pick(dialog, "On", "tcp/22")
    await finish(dialog)
    expect(await named(server, `${draft}/rule_sets`, "Payments, more")).toMatchObject({
      scopes: [[{ label: (await labelsOf(server))["app=payments"] }]],
      rules: [{ consumers: [{ actors: "ams" }] }]
    })

    await page.goto(`${server.url}/console/#/policy/check?from=10.1.9.5&to=10.1.2.21&on=tcp/22`)
    await wordsOf(main).toContain("In a ruleset outside your scope")
    await wordsOf(main).not.toContain("infra-jump")
  })
})
