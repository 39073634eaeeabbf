import type { Query, Result } from "../shared/model/query.ts";
import { kindOf } from "../shared/tiles/kinds.ts";
import { queriesByTile, resultsByTile } from "../shared/tiles/queries.ts";
import type { PageContext } from "../shared/tiles/tile.ts";
import { blamesAQuery, type VersionedAnswer } from "./api.ts";
import type { Edition } from "./edition.ts";
import { isRefusal } from "./refusals.ts";

/** What the tiles show for one selection, all from one snapshot. */
export interface Figures {
  /** By tile. Undefined where that tile's queries went unanswered. */
  results: (Result[] | undefined)[];
  origin?: Omit<VersionedAnswer, "results">;
  /** The server could not be reached for its share, which is worth asking for again. */
  partial?: boolean;
}

export interface Asking {
  page: PageContext;
  edition: Edition;
  signal: AbortSignal;
  /** Takes the figures that the page holds, while the server's are still on their way. */
  onEarly?(figures: Figures): void;
}

/** One request. If it is refused, each tile asks alone, so that one can't take the rest down. */
async function ask(queries: Query[][], pin: string | undefined, { page, edition, signal }: Asking): Promise<Figures> {
  let origin: Figures["origin"];
  async function request(some: Query[]): Promise<Result[] | undefined> {
    if (some.length === 0) return [];
    try {
      const query = { snapshot: origin?.snapshot ?? pin, filters: page.filters, queries: some };
      const { results, ...rest } = await edition.ask(query, signal);
      origin = rest;
      return results;
    } catch (error) {
      if (blamesAQuery(error)) return undefined;
      throw error;
    }
  }

  const together = await request(queries.flat());
  if (together) return { results: resultsByTile(queries, together), origin };
  const results: Figures["results"] = [];
  for (const ofTile of queries) results.push(await request(ofTile));
  return { results, origin };
}

/** Answers the tiles whose data the page holds apart from the others, so that they neither wait nor fail with them. */
async function askBoth(queries: Query[][], pin: string | undefined, asking: Asking): Promise<Figures> {
  const isHeld = queries.map(([first]) => asking.edition.holds(first?.dataset));
  const [held, served] = [true, false].map((side) => queries.map((some, tile) => (isHeld[tile] === side ? some : [])));
  if (held.flat().length === 0 || served.flat().length === 0) return ask(queries, pin, asking);

  const own = await ask(held, pin, asking);
  const merged = (rest?: Figures): Figures => ({
    results: queries.map((_, tile) => (served[tile].length === 0 ? own : rest)?.results[tile]),
    origin: rest?.origin ?? own.origin,
    partial: !rest,
  });
  asking.onEarly?.(merged());
  try {
    return merged(await ask(served, pin, asking));
  } catch (error) {
    if (isRefusal(error, 410)) throw error;
    return merged();
  }
}

/** Adds what tiles ask for once they have seen their first results. Most pages ask nothing more. */
export async function followUp(figures: Figures, asking: Asking): Promise<Figures> {
  const { page } = asking;
  const queries = page.view.tiles.map((tile, index) => {
    const results = figures.results[index];
    return (results && kindOf(tile).followUp?.(tile, results, page)) ?? [];
  });
  const more = await askBoth(queries, figures.origin?.snapshot, { ...asking, onEarly: undefined });
  const results = figures.results.map((first, index) => first && [...first, ...(more.results[index] ?? [])]);
  return { results, origin: figures.origin, partial: figures.partial || more.partial };
}

export async function loadFigures(pin: string | undefined, asking: Asking): Promise<Figures> {
  return followUp(await askBoth(queriesByTile(asking.page), pin, asking), asking);
}
