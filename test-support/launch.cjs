// Runs the bundle beside it. Node 20 has no compile cache of its own, so the first process to exit leaves one here.
const crypto = require("node:crypto")
const { existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs")
const { join } = require("node:path")
const { pathToFileURL } = require("node:url")
const { Script } = require("node:vm")

// Nearly every server makes an owner, whose password would take a third of a second at scrypt's real cost.
const { scrypt } = crypto
crypto.scrypt = (password, salt, length, options, done) => scrypt(password, salt, length, { ...options, N: 2 }, done)

const filename = join(__dirname, "bundle.js")
const cache = join(__dirname, "bundle.cache")
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData })

if (cachedData === undefined) {
  process.on("exit", () => {
    writeFileSync(`${cache}.${process.pid}`, script.createCachedData())
    renameSync(`${cache}.${process.pid}`, cache)
  })
}

script.runInThisContext()(require, pathToFileURL(filename).href)
