import { pointerName, signingKey } from "../access/access.ts";
import { misfits, missesOf } from "../access/fit.ts";
import { requiredDimensions, rulesOf } from "../access/rules.ts";
import { type Claims, MAX_TOKEN_CHARACTERS, type Miss, signViewerToken } from "../access/viewer-token.ts";
import { requireInForce } from "../control/access-change.ts";
import { type Author, linkUrl } from "../control/context.ts";
import { syncAfterCommit } from "../control/sync.ts";
import { replaceLink } from "../db/dashboards.ts";
import { findVersionView } from "../db/versions.ts";
import { restricts } from "../engine/plan.ts";
import { sortedFilters } from "../engine/query-schema.ts";
import type { Filters } from "../model/query.ts";
import type { View } from "../model/view.ts";
import { type Problem, Refusal, refusal } from "../problems.ts";
import { inFigures } from "../words.ts";
import { noDashboard, syncedDashboard } from "./dashboards.ts";
import type { ViewerToken } from "./summaries.ts";

export const MAX_TOKEN_SECONDS = 366 * 86_400;

/** Gives the dashboard a new link, which ends the old one and all its viewer tokens. Returns its address. */
export async function rotateLink(author: Author, slug: string): Promise<string> {
  const replaced = await replaceLink(author.db, author.workspaceId, slug);
  if (!replaced || !(await syncAfterCommit(author, replaced.id))) throw noDashboard(slug);
  await requireInForce(author, replaced.link, replaced.version);
  return linkUrl(author, replaced.link);
}

/** Nothing is stored: the token itself says what it opens, and until when. */
export async function issueViewerToken(
  author: Author,
  slug: string,
  filters: Filters,
  seconds: number,
): Promise<ViewerToken> {
  const { id, link, version } = await syncedDashboard(author, slug);
  const view = await findVersionView(author.db, id, version);
  if (!view) throw noDashboard(slug);
  const problems = [...misfits(view, filters), ...slips(filters)];
  if (problems.length > 0) throw new Refusal(422, problems[0].code, problems[0].message, problems);

  const misses = missesOf(view, filters);
  const expiry = new Date(Date.now() + 1000 * seconds);
  const claims: Claims = {
    sub: await pointerName(link),
    exp: expiry.getTime() / 1000,
    filters: sortedFilters(filters),
    ...(misses.length > 0 && { misses }),
  };
  const token = await signViewerToken(await signingKey(author.env.CREDENTIALS_KEY, link), claims);
  if (token.length > MAX_TOKEN_CHARACTERS) throw tooLong(token);
  const warnings = [...misses.map(missWarning), ...nullWarnings(view, filters)];
  return { url: linkUrl(author, token), expires_at: expiry.toISOString(), warnings };
}

/** Opens all of a dashboard, private or not, until `expiry` in epoch milliseconds. For its author's own eyes. */
export async function authorToken({ env }: Author, link: string, expiry: number): Promise<string> {
  const claims: Claims = { sub: await pointerName(link), exp: expiry / 1000, filters: {}, author: true };
  return signViewerToken(await signingKey(env.CREDENTIALS_KEY, link), claims);
}

/** What a caller's own bug turns a filter into, and would show the wrong rows. */
function slips(filters: Filters): Problem[] {
  return Object.entries(filters).flatMap(([name, filter]) => {
    const at = (message: string): Problem[] => [{ code: "schema", path: `/filters/${name}`, message }];
    if (!restricts(filter)) return at(`The filter on "${name}" is empty, so it would let every row through.`);
    const isRounded = (value: unknown): boolean => typeof value === "number" && Math.abs(value) >= 2 ** 53;
    if (!Object.values(filter).flat().some(isRounded)) return [];
    return at(`A value of "${name}" is too large for a JSON number, and may have lost digits. Write it as text.`);
  });
}

function tooLong(token: string): Refusal {
  const [length, most] = [token.length, MAX_TOKEN_CHARACTERS].map(inFigures);
  const cause = `These filters make a token of ${length} characters, over the limit of ${most}.`;
  return refusal(422, "token_too_long", `${cause} Filter by a dimension that groups these members.`, "/filters");
}

function missWarning([filter, dataset]: Miss): Problem {
  const cause = `The filter on "${filter}" doesn't narrow the dataset "${dataset}", which lacks that dimension.`;
  const remedy = 'Add it there, or say "shared: true" if every reader may see all of that dataset.';
  return { code: "filter_ignored", path: `/filters/${filter}`, message: `${cause} ${remedy}` };
}

/** JSON turns an id that is undefined into null. That is a member like any other, so it can't be refused. */
function nullWarnings(view: View, filters: Filters): Problem[] {
  return requiredDimensions(rulesOf(view))
    .filter((key) => filters[key].in?.includes(null))
    .map((key) => ({
      code: "null_member",
      path: `/filters/${key}`,
      message: `This token opens every row that has no "${key}". If that is not meant, an id was missing.`,
    }));
}
