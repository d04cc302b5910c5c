import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { format, resolveConfig } from "prettier"

/** Formats a generated file and writes it. With --check it only fails, naming `command`, if the file would change. */
export const writeGenerated = async (file: string, source: string, command: string): Promise<void> => {
  const formatted = await format(source, { ...(await resolveConfig(file)), filepath: file })
  if (!process.argv.includes("--check")) {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, formatted)
  } else if (!existsSync(file) || readFileSync(file, "utf8") !== formatted) {
    console.error(`${file} is behind the code. Run: ${command}`)
    process.exitCode = 1
  }
}
