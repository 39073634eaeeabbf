import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { builtinModules } from "node:module";
import { join } from "node:path";
import esbuild from "esbuild";
import { projectPath } from "./project.ts";

/** The environments of wrangler.toml, in the order in which they deploy. */
export const WORKERS = ["api", "refresh", "read"] as const;
export type WorkerName = (typeof WORKERS)[number];

/** Writes `workers/NAME.js` and `public/assets/` under `outdir`. Each folder is replaced whole, and only by a good build. */
export async function build(outdir: string): Promise<void> {
  await mkdir(outdir, { recursive: true });
  const draft = await mkdtemp(join(outdir, "draft-"));
  try {
    await Promise.all([bundleWorkers(join(draft, "workers")), bundleBrowser(join(draft, "public", "assets"))]);
    for (const folder of ["workers", "public"]) {
      await rm(join(outdir, folder), { recursive: true, force: true });
      await rename(join(draft, folder), join(outdir, folder));
    }
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

const SHARED: esbuild.BuildOptions = { absWorkingDir: projectPath(), bundle: true, format: "esm", logLevel: "silent" };

async function bundleWorkers(outdir: string): Promise<void> {
  await esbuild.build({
    ...SHARED,
    outdir,
    entryPoints: WORKERS.map((name) => ({ in: `src/workers/${name}/index.ts`, out: name })),
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*", ...builtinModules],
  });
}

async function bundleBrowser(outdir: string): Promise<void> {
  await esbuild.build({
    ...SHARED,
    outdir,
    entryPoints: ["src/browser/page.ts"],
    target: "es2022",
    minify: true,
    splitting: true,
  });
}
