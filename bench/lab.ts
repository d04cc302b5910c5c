import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtemp, readFile, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import type { Benchmark, Figure } from "./measure.js"

/**
 * A benchmark of real processes, in a package's `test/NAME.bench.ts`. Their servers and namespaces are built on Vitest,
 * which clears them away however the run ends. So Vitest runs the file, and that writes its figures to `FIREBREAK_FIGURES`.
 */
export const inLab =
  (name: string): Benchmark =>
  async () => {
    const folder = await mkdtemp(join(tmpdir(), "firebreak-bench-"))
    try {
      const figures = join(folder, "figures.json")
      const vitest = spawn("npx", ["vitest", "run", "--config", "bench/vitest.config.ts", `/${name}.bench.ts`], {
        env: { ...process.env, FIREBREAK_FIGURES: figures },
        stdio: ["ignore", "inherit", "inherit"]
      })
      const [code] = await once(vitest, "close")
      if (code !== 0) throw new Error(`The benchmark "${name}" failed`)
      const measured: ReadonlyArray<Figure> = JSON.parse(await readFile(figures, "utf8"))
      return measured
    } finally {
      await rm(folder, { recursive: true })
    }
  }
