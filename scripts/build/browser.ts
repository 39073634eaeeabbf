import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { copyFile, mkdir, rename, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type { BuildOptions } from "esbuild";
import manifest from "../../package.json" with { type: "json" };
import { projectPath } from "../../src/cli/host/project.ts";
import { DUCKDB_ASSETS } from "../../src/shared/page/assets.ts";
import { bundle, englishOnly, inputsOf } from "./bundle.ts";

const BROWSER_OPTIONS = { target: "es2022", minify: true, plugins: [englishOnly] } satisfies BuildOptions;

/** The charts are an entry point only to get a fixed name, by which a page preloads them. */
const PAGE_ENTRIES = { page: "src/browser/page.ts", plots: "src/browser/charts/plots.ts" };

const require = createRequire(import.meta.url);

/** Writes what is served under `/assets/`, and returns the files that went into it. */
export async function buildAssets(outdir: string): Promise<string[]> {
  const [page, authorConsole, duckDb] = await Promise.all([
    bundle({ ...BROWSER_OPTIONS, outdir, entryPoints: PAGE_ENTRIES, splitting: true }),
    // Bundled apart, so that no chunk of the page holds any of it.
    bundle({
      ...BROWSER_OPTIONS,
      outdir,
      entryPoints: { console: "src/browser/console/main.ts" },
      splitting: true,
      chunkNames: "console-[name]-[hash]",
    }),
    copyDuckDb(outdir),
  ]);
  return [...inputsOf(page), ...inputsOf(authorConsole), ...duckDb];
}

/** Writes the module that package.json names `#file-script`, and returns the files that went into it. */
export async function buildFileScript(): Promise<string[]> {
  const built = await bundle({ ...BROWSER_OPTIONS, entryPoints: ["src/browser/file.ts"], write: false });
  const source = `export default ${JSON.stringify(built.outputFiles?.[0].text)};\n`;
  await replaceFile(projectPath(manifest.imports["#file-script"].default), (draft) => writeFile(draft, source));
  return inputsOf(built);
}

/** The module is over the platform's 25 MiB for an asset, so it ships gzipped. That takes seconds, and is kept. */
async function copyDuckDb(outdir: string): Promise<string[]> {
  const module = require.resolve("@duckdb/duckdb-wasm/dist/duckdb-eh.wasm");
  const worker = require.resolve("@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js");
  const kept = projectPath(".cache", `duckdb-${manifest.devDependencies["@duckdb/duckdb-wasm"]}.wasm.gz`);
  if (!existsSync(kept)) {
    await replaceFile(kept, (draft) => pipeline(createReadStream(module), createGzip(), createWriteStream(draft)));
  }
  await mkdir(outdir, { recursive: true });
  await copyFile(kept, join(outdir, DUCKDB_ASSETS.module));
  await copyFile(worker, join(outdir, DUCKDB_ASSETS.worker));
  return [module, worker];
}

/** Builds may run side by side, and none may read half a file. */
async function replaceFile(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.${crypto.randomUUID()}`;
  await mkdir(join(path, ".."), { recursive: true });
  await write(draft);
  await rename(draft, path);
}
