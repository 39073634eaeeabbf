import type { Author } from "../control/context.ts";
import type { PageAnswer, PageQuery } from "../model/query.ts";
import { Refusal } from "../problems.ts";
import { syncedDashboard } from "./dashboards.ts";
import { authorToken } from "./links.ts";

const TOKEN_MS = 60_000;

/** Answers as `POST /d/LINK/query` does. The read Worker lends it, since scans would not fit in the api's memory. */
export type AskAsReader = (link: string, query: string) => Promise<Response>;

/** Figures over all of a dashboard's live data, whoever its readers may be. */
export async function queryDashboard(
  author: Author,
  ask: AskAsReader,
  slug: string,
  query: PageQuery,
): Promise<PageAnswer> {
  const { link } = await syncedDashboard(author, slug);
  const response = await ask(await authorToken(author, link, Date.now() + TOKEN_MS), JSON.stringify(query));
  const answer = JSON.parse(await response.text());
  if (response.ok) return answer;
  throw new Refusal(answer.status, answer.code, answer.title, answer.problems);
}
