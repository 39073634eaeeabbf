import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { Miniflare } from "miniflare";

/** Runs one module as a Worker of its own, with the bucket `BUCKET`. */
export async function startTestWorker(entry: URL) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(entry)],
    bundle: true,
    format: "esm",
    external: ["node:*"],
    write: false,
  });
  const miniflare = new Miniflare({
    cf: false,
    modules: [{ type: "ESModule", path: "worker.js", contents: outputFiles[0]?.text }],
    compatibilityDate: "2026-04-26",
    compatibilityFlags: ["nodejs_compat"],
    r2Buckets: ["BUCKET"],
  });
  const url = await miniflare.ready;
  return {
    text: async (path: string) => (await fetch(new URL(path, url))).text(),
    stop: () => miniflare.dispose(),
  };
}

export type TestWorker = Awaited<ReturnType<typeof startTestWorker>>;
