import type { Query, Result } from "../shared/engine/query.ts";
import { kindOf } from "../shared/tiles/kinds.ts";
import { queriesByTile, resultsByTile } from "../shared/tiles/queries.ts";
import type { PageContext } from "../shared/tiles/tile.ts";
import { fetchAnswer, hasStatus, type VersionedAnswer } from "./api.ts";

/** What the tiles show for one selection, all from one snapshot. */
export interface Figures {
  /** By tile. Undefined where the server refused that tile's queries. */
  results: (Result[] | undefined)[];
  origin?: Omit<VersionedAnswer, "results">;
}

/** One request. If the server refuses it, each tile asks alone, so that one can't take the rest down. */
async function ask(
  queries: Query[][],
  page: PageContext,
  pin: string | undefined,
  signal: AbortSignal,
): Promise<Figures> {
  let origin: Figures["origin"];
  async function request(some: Query[]): Promise<Result[] | undefined> {
    if (some.length === 0) return [];
    try {
      const query = { snapshot: origin?.snapshot ?? pin, filters: page.filters, queries: some };
      const { results, ...rest } = await fetchAnswer(query, signal);
      origin = rest;
      return results;
    } catch (error) {
      if (hasStatus(error, 400, 413, 500)) return undefined;
      throw error;
    }
  }

  const together = await request(queries.flat());
  if (together) return { results: resultsByTile(queries, together), origin };
  const results: Figures["results"] = [];
  for (const ofTile of queries) results.push(await request(ofTile));
  return { results, origin };
}

/** Adds what tiles ask for once they have seen their first results. Most pages ask nothing more. */
export async function followUp(figures: Figures, page: PageContext, signal: AbortSignal): Promise<Figures> {
  const queries = page.view.tiles.map((tile, index) => {
    const results = figures.results[index];
    return (results && kindOf(tile).followUp?.(tile, results, page)) ?? [];
  });
  const more = await ask(queries, page, figures.origin?.snapshot, signal);
  const results = figures.results.map((first, index) => first && [...first, ...(more.results[index] ?? [])]);
  return { results, origin: figures.origin };
}

export async function loadFigures(page: PageContext, pin: string | undefined, signal: AbortSignal): Promise<Figures> {
  const load = async (snapshot?: string): Promise<Figures> =>
    followUp(await ask(queriesByTile(page), page, snapshot, signal), page, signal);
  try {
    return await load(pin);
  } catch (error) {
    if (hasStatus(error, 410)) return load();
    throw error;
  }
}
