import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { copyFile, mkdir, rename, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import esbuild from "esbuild";
import manifest from "../../../package.json" with { type: "json" };
import { DUCKDB_ASSETS } from "../../shared/page/assets.ts";
import { projectPath } from "./project.ts";

/** What the Workers' bundles share with the browser's. */
export const WORKER_OPTIONS = {
  absWorkingDir: projectPath(),
  bundle: true,
  format: "esm",
  logLevel: "silent",
} satisfies esbuild.BuildOptions;

const BROWSER_OPTIONS = { ...WORKER_OPTIONS, target: "es2022", minify: true } satisfies esbuild.BuildOptions;

/** Writes the page's assets to `outdir`, and the exported file's script to where the Workers import it from. */
export async function bundleBrowser(outdir: string): Promise<void> {
  await Promise.all([
    esbuild.build({ ...BROWSER_OPTIONS, outdir, entryPoints: ["src/browser/page.ts"], splitting: true }),
    bundleFileScript(),
    copyDuckDb(outdir),
  ]);
}

/** Writes the module that package.json names `#file-script`. */
export async function bundleFileScript(): Promise<void> {
  const built = await esbuild.build({ ...BROWSER_OPTIONS, entryPoints: ["src/browser/file.ts"], write: false });
  const source = `export default ${JSON.stringify(built.outputFiles[0].text)};\n`;
  await replaceFile(projectPath(manifest.imports["#file-script"].default), (draft) => writeFile(draft, source));
}

/** The module is over the platform's 25 MiB for an asset, so it ships gzipped. That takes seconds, and is kept. */
async function copyDuckDb(outdir: string): Promise<void> {
  const packaged = (name: string): string => createRequire(import.meta.url).resolve(`@duckdb/duckdb-wasm/dist/${name}`);
  const kept = projectPath(".cache", `duckdb-${manifest.dependencies["@duckdb/duckdb-wasm"]}.wasm.gz`);
  if (!existsSync(kept)) {
    await replaceFile(kept, (draft) =>
      pipeline(createReadStream(packaged("duckdb-eh.wasm")), createGzip(), createWriteStream(draft)),
    );
  }
  await mkdir(outdir, { recursive: true });
  await copyFile(kept, join(outdir, DUCKDB_ASSETS.module));
  await copyFile(packaged("duckdb-browser-eh.worker.js"), join(outdir, DUCKDB_ASSETS.worker));
}

/** Builds may run side by side, and none may read half a file. */
async function replaceFile(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.${crypto.randomUUID()}`;
  await mkdir(join(path, ".."), { recursive: true });
  await write(draft);
  await rename(draft, path);
}
