import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join, relative, resolve, sep } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))

const startsPrograms = (module: string) => /^((node:)?child_process|playwright-core)$/.test(module)

const isTestCode = (file: string) => /^(test-support|packages[\\/][^\\/]+[\\/]test)[\\/]/.test(relative(root, file))

const importsOf = (file: string) =>
  Array.from(readFileSync(file, "utf8").matchAll(/\b(?:from |import |import\()"([^"]+)"/g), ([, module = ""]) => module)

/** A test file is slow if it starts another program: if it or one of its helpers imports `child_process` or Playwright. */
export const isSlow = (testFile: string): boolean => {
  const files = new Set([resolve(root, testFile)])
  for (const file of files) {
    for (const module of importsOf(file)) {
      if (startsPrograms(module)) return true
      if (!module.startsWith(".")) continue
      const path = resolve(dirname(file), module)
      const helper = [path.replace(/\.js$/, ".ts"), path].find((each) => existsSync(each))
      if (helper !== undefined && isTestCode(helper)) files.add(helper)
    }
  }
  return false
}

const testFiles = () =>
  readdirSync(join(root, "packages"))
    .map((name) => join("packages", name, "test"))
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, `${file}`)))
    .filter((file) => file.endsWith(".test.ts"))
    .map((file) => file.replaceAll(sep, "/"))

/** The test files of Vitest's `--mode quick` or `--mode slow`, which between them have each one once, or else all. */
export const suite = (mode: string): Array<string> =>
  testFiles().filter((file) => (mode !== "quick" && mode !== "slow") || isSlow(file) === (mode === "slow"))
