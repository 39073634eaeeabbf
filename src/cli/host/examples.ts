import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Problem } from "../../shared/problems.ts";
import type { DashboardStatus } from "../../shared/runs/dashboard-api.ts";
import type { Host } from "./host.ts";
import { projectPath } from "./project.ts";

type Listed = DashboardStatus & { slug: string; url: string };

const MAX_WAIT_MS = 120_000;

/** Publishes the examples if this data folder never had them, and returns a line for each that is still there. */
export async function showExamples(host: Host): Promise<string[]> {
  const files = (await readdir(projectPath("examples"))).filter((file) => file.endsWith(".yaml"));
  const slugs = files.map((file) => basename(file, ".yaml"));
  const list = async (): Promise<Listed[]> => {
    const { dashboards } = (await call(host, "GET", "/v1/dashboards")) as { dashboards: Listed[] };
    return dashboards.filter(({ slug }) => slugs.includes(slug));
  };

  // The marker keeps an example that the author deleted from coming back.
  const marker = join(host.dataDir, "examples-published");
  if (!existsSync(marker)) {
    const published = (await list()).map(({ slug }) => slug);
    for (const slug of slugs.filter((slug) => !published.includes(slug))) {
      await call(
        host,
        "PUT",
        `/v1/dashboards/${slug}`,
        await readFile(projectPath("examples", `${slug}.yaml`), "utf8"),
      );
    }
    await writeFile(marker, "");
  }

  const deadline = Date.now() + MAX_WAIT_MS;
  let examples = await list();
  while (examples.some(({ state }) => state === "updating") && Date.now() < deadline) {
    await sleep(200);
    examples = await list();
  }
  const width = Math.max(...examples.map(({ slug }) => slug.length));
  return examples.map(
    ({ slug, url, state }) => `${slug.padEnd(width)}  ${url}${state === "ready" ? "" : ` (${state})`}`,
  );
}

async function call(host: Host, method: string, path: string, body?: string): Promise<unknown> {
  const response = await fetch(host.url + path, { method, body, headers: { Authorization: `Bearer ${host.token}` } });
  const answer = await response.json();
  if (response.ok) return answer;
  const { title, problems } = answer as { title: string; problems: Problem[] };
  throw new Error([`${method} ${path}: ${title}`, ...problems.map(({ message }) => message)].join(" "));
}
