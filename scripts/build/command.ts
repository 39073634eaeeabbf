import type { Plugin, PluginBuild } from "esbuild";
import manifest from "../../package.json" with { type: "json" };
import { bundle, inputsOf } from "./bundle.ts";

/** Bundled CommonJS libraries call `require` for Node's own modules. */
const REQUIRE =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';

/** To `import` a CommonJS library, Node first scans it for its exports, which for miniflare takes longer than running it. */
const requireMiniflare: Plugin = {
  name: "require-miniflare",
  setup(bundler: PluginBuild): void {
    const namespace = "required";
    bundler.onResolve({ filter: /^miniflare$/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace }, () => ({ contents: 'module.exports = require("miniflare");' }));
  },
};

/** Writes `main.js` and the database thread's `thread.js`. What a command imports on demand is a file of its own. */
export async function buildCommand(outdir: string): Promise<string[]> {
  return inputsOf(
    await bundle({
      outdir,
      entryPoints: { main: "src/cli/main.ts", thread: "src/cli/host/bridge/thread.ts" },
      platform: "node",
      target: "node20",
      splitting: true,
      // These start programs or read files of their own. Every other library is bundled, and so is not installed.
      external: Object.keys(manifest.dependencies),
      plugins: [requireMiniflare],
      banner: { js: REQUIRE },
    }),
  );
}
