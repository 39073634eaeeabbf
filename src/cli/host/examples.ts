import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DashboardSummary } from "../../shared/operations/summaries.ts";
import { Api } from "../client/api.ts";
import { aligned } from "../client/describe.ts";
import type { Host } from "./host.ts";
import { projectPath } from "./project.ts";

const MAX_WAIT_MS = 120_000;

/** Publishes the examples if this data folder never had them, and returns a line for each that is still there. */
export async function showExamples(host: Host): Promise<string[]> {
  const files = (await readdir(projectPath("examples"))).filter((file) => file.endsWith(".yaml"));
  const slugs = files.map((file) => basename(file, ".yaml"));
  const api = new Api(async () => ({ origin: host.url, token: host.token, isLocal: true }));
  const list = async (): Promise<DashboardSummary[]> => {
    const { dashboards } = await api.get<{ dashboards: DashboardSummary[] }>("/dashboards");
    return dashboards.filter(({ slug }) => slugs.includes(slug));
  };

  // The marker keeps an example that the author deleted from coming back.
  const marker = join(host.dataDir, "examples-published");
  if (!existsSync(marker)) {
    const published = (await list()).map(({ slug }) => slug);
    for (const slug of slugs.filter((slug) => !published.includes(slug))) {
      const path = projectPath("examples", `${slug}.yaml`);
      await api.sendSpec(`/dashboards/${slug}`, { path, text: await readFile(path, "utf8") });
    }
    await writeFile(marker, "");
  }

  const deadline = Date.now() + MAX_WAIT_MS;
  let examples = await list();
  while (examples.some(({ state }) => state === "updating") && Date.now() < deadline) {
    await sleep(200);
    examples = await list();
  }
  if (examples.length === 0) return [];
  return aligned(examples.map(({ slug, url, state }) => [slug, url, state === "ready" ? "" : `(${state})`]));
}
