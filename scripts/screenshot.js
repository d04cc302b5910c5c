// Takes the README's picture of the console again, which is the demo's map. It needs Chromium.
import "./build-console.js"
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { root } from "./workspace.js"

const { chromium } = await import("playwright-core")

const [username, password] = ["owner@example.com", randomUUID()]
const folder = mkdtempSync(join(tmpdir(), "firebreak-screenshot-"))
const command = ["--conditions", "firebreak-source", "--import", "tsx", "packages/cli/src/main.ts", "serve"]
const flags = ["--demo", "--no-tls", "--database", "memory", "--port", "0", "--data-dir", folder]
const server = spawn(process.execPath, [...command, ...flags], {
  cwd: root,
  env: { ...process.env, FIREBREAK_OWNER_USERNAME: username, FIREBREAK_OWNER_PASSWORD: password },
  stdio: ["ignore", "pipe", "ignore"]
})
const ended = once(server, "close")

const consoleUrl = async () => {
  for await (const line of createInterface(server.stdout)) {
    const [url] = /http:\S+\/console\//.exec(line) ?? []
    if (url !== undefined) return url
  }
  throw new Error("The server did not start")
}

try {
  const url = await consoleUrl()
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" })
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, reducedMotion: "reduce" })
  await page.goto(`${url}#/map`)
  await page.getByLabel("Username").fill(username)
  await page.getByLabel("Password", { exact: true }).fill(password)
  await page.keyboard.press("Enter")
  await page.locator("[data-node]").first().waitFor()
  await page.waitForLoadState("networkidle")
  await page.screenshot({ path: join(root, "docs", "map.png") })
  await browser.close()
} finally {
  server.kill()
  await ended
  rmSync(folder, { recursive: true })
}
