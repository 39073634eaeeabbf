import type { DashboardSummary, ViewerToken } from "../../shared/operations/summaries.ts";
import { problemLines } from "../../shared/problem-lines.ts";
import type { Client } from "../client/client.ts";
import { wrongCall } from "../client/failure.ts";

export async function link({ api, terminal }: Client, slug: string, { rotate }: { rotate?: boolean }): Promise<void> {
  const { url } = await (rotate
    ? api.send<{ url: string }>("POST", `/dashboards/${slug}/link`, {})
    : api.get<DashboardSummary>(`/dashboards/${slug}`));
  if (rotate) terminal.tell(["The old link and its viewer tokens stop within 5 seconds."]);
  terminal.answer({ url }, [url]);
}

/** Members go as text, which the server reads by the dimension's type, to the last digit. */
function filtersOf(pairs: string[]): Record<string, { in: string[] }> {
  const filters = new Map<string, { in: string[] }>();
  for (const pair of pairs) {
    const [, dimension, member] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (!dimension) throw wrongCall(`A filter is written DIMENSION=MEMBER, and "${pair}" is not.`);
    filters.set(dimension, { in: [...(filters.get(dimension)?.in ?? []), member] });
  }
  return Object.fromEntries(filters);
}

export async function viewerToken(
  { api, terminal }: Client,
  slug: string,
  pairs: string[],
  { expiresIn }: { expiresIn: number },
): Promise<void> {
  const body = { filters: filtersOf(pairs), expires_in: expiresIn };
  const answer = await api.send<ViewerToken>("POST", `/dashboards/${slug}/viewer-tokens`, body);
  terminal.tell(problemLines(answer.warnings, "warning"));
  terminal.answer(answer, [answer.url]);
}
