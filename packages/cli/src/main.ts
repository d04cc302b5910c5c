#!/usr/bin/env node
import { createRequire } from "node:module"
import { dispatch } from "./command/dispatch.js"

/** The manifest is one folder up in @firebreak/cli, and two in the distribution that holds every package. */
const showVersion = (): number => {
  const isInDistribution = new URL(".", import.meta.url).pathname.endsWith("/dist/cli/")
  console.log(createRequire(import.meta.url)(`${isInDistribution ? "../" : ""}../package.json`).version)
  return 0
}

const outputs = [process.stdout, process.stderr]

// A log reader that goes away must not take the server with it.
for (const output of outputs) output.on("error", () => {})

const args = process.argv.slice(2)
const exitStatus = args[0] === "--version" ? showVersion() : await dispatch(args, process.env)

// An open stdin, or a connection to a database that no longer answers, would keep the process alive.
await Promise.all(outputs.map((output) => new Promise((flushed) => output.write("", flushed))))
process.exit(exitStatus)
