import { readdir, readFile } from "node:fs/promises"
import { extname, join, relative, sep } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { gzip } from "node:zlib"

export interface ConsoleFile {
  readonly type: string
  readonly bytes: Uint8Array
  readonly gzipped: Uint8Array
}

const types: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2"
}

const load = async (): Promise<ReadonlyMap<string, ConsoleFile>> => {
  const site = fileURLToPath(new URL("../site", import.meta.url))
  const files = new Map<string, ConsoleFile>()
  for (const entry of await readdir(site, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue
    const path = join(entry.parentPath, entry.name)
    const [bytes, type] = [await readFile(path), types[extname(path)] ?? "text/plain; charset=utf-8"]
    files.set(relative(site, path).replaceAll(sep, "/"), { type, bytes, gzipped: await promisify(gzip)(bytes) })
  }
  return files
}

let loaded: ReturnType<typeof load> | undefined

/** The console's built files, for the `console` option of `createHandler` and `httpApp`. They are read on first use. */
export const consoleFiles = (): Promise<ReadonlyMap<string, ConsoleFile>> => (loaded ??= load())
