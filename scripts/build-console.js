// Builds the console into packages/console/site, unless that is newer than everything it is made from.
import "./install.js"
import { join } from "node:path"
import { isOlderThanSources, root } from "./workspace.js"

const [app, site] = ["app", "site"].map((name) => join(root, "packages", "console", name))

if (isOlderThanSources(join(site, "index.html"), [app, join(root, "packages", "client", "src")])) {
  console.error("Building the console.")
  // Vite may have been installed only just now.
  const { build, defaultClientConditions } = await import("vite")
  await build({
    configFile: false,
    root: app,
    base: "./",
    logLevel: "warn",
    resolve: { conditions: ["firebreak-source", ...defaultClientConditions] },
    build: {
      outDir: site,
      emptyOutDir: true,
      license: { fileName: "licenses.txt" },
      // The content security policy takes no font or script from a data URL.
      assetsInlineLimit: 0,
      modulePreload: { polyfill: false },
      reportCompressedSize: false,
      // A test holds the first page to its size.
      chunkSizeWarningLimit: Infinity,
      rollupOptions: { onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning) }
    }
  })
}
