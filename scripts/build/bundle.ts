import esbuild, { type BuildOptions, type BuildResult, type Plugin, type PluginBuild } from "esbuild";
import { projectPath } from "../../src/cli/host/project.ts";

/** zod's messages in other languages would be a third of the read Worker, and be loaded at each start. */
export const englishOnly: Plugin = {
  name: "english-only",
  setup(bundler: PluginBuild): void {
    const contents = 'export { default as en } from "./en.js";';
    bundler.onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({ contents }));
  },
};

export function bundle(options: BuildOptions): Promise<BuildResult> {
  const shared = { absWorkingDir: projectPath(), bundle: true, metafile: true };
  return esbuild.build({ ...shared, format: "esm", logLevel: "silent", ...options });
}

export function inputsOf({ metafile }: BuildResult): string[] {
  return Object.keys(metafile?.inputs ?? {}).map((path) => projectPath(path));
}
