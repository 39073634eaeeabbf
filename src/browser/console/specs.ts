import { parseIfMatch } from "../../shared/control/precondition.ts";
import type { DashboardSummary } from "../../shared/operations/summaries.ts";
import { refusal } from "../../shared/problems.ts";
import type { Report } from "../../shared/publish/report.ts";
import { SLUG_PATTERN, SLUG_RULE } from "../../shared/spec/slug.ts";
import { call, path, request, unlessMissing } from "./api.ts";

/** A spec, and the version that it was read at. A new dashboard has none. */
export interface VersionedText {
  text: string;
  version?: number;
}

export function specBody(text: string): Blob {
  return new Blob([text], { type: "application/yaml" });
}

export async function readSpec(slug: string): Promise<VersionedText | undefined> {
  const response = await unlessMissing(request("GET", path`/v1/dashboards/${slug}/spec`));
  if (!response) return undefined;
  const version = Number(parseIfMatch(response.headers.get("ETag") ?? undefined)?.[0]);
  return { text: await response.text(), version };
}

export async function requireFreeSlug(slug: string): Promise<void> {
  if (!SLUG_PATTERN.test(slug)) throw refusal(400, "bad_request", SLUG_RULE);
  const { dashboards } = await call<{ dashboards: DashboardSummary[] }>("GET", "/v1/dashboards");
  if (dashboards.some((other) => other.slug === slug)) {
    throw refusal(409, "exists", `There is already a dashboard named "${slug}".`);
  }
}

/** Replaces only the version that the text was based on. */
export function publishSpec(slug: string, { text, version }: VersionedText, dryRun = false): Promise<Report> {
  return call("PUT", path`/v1/dashboards/${slug}?dry_run=${String(dryRun)}`, {
    body: specBody(text),
    expected: version ?? "none",
  });
}

/** Asks the link itself, so that the answer is what a reader would meet. */
export async function isClosed(url: string): Promise<boolean> {
  return (await fetch(`${new URL(url).pathname}/status`)).status === 401;
}
