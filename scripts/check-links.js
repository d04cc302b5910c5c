// Checks that every link between the Markdown files leads to a file, and to a heading that it has.
import { execFileSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { root } from "./workspace.js"

const proseOf = (path) => readFileSync(path, "utf8").replace(/^ *```.*?^ *```$/gms, "")

const anchorsOf = (path) =>
  [...proseOf(path).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-")
  )

const leadsSomewhere = (page, link) => {
  const [file, anchor] = link.split("#")
  const target = file === "" ? page : join(dirname(page), file)
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor))
}

const pages = execFileSync("git", ["ls-files", "*.md"], { cwd: root, encoding: "utf8" }).trim().split("\n")
const broken = pages.flatMap((page) =>
  [...proseOf(join(root, page)).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)]
    .filter(([, link]) => !leadsSomewhere(join(root, page), link))
    .map(([, link]) => `${page}: ${link}`)
)
if (broken.length > 0) throw new Error(`These links lead nowhere:\n${broken.join("\n")}`)
console.log(`The links of ${pages.length} pages lead somewhere.`)
