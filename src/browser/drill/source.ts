import { CSV_TYPE } from "../../shared/csv/csv.ts";
import type { RowsQuery, RowsResult } from "../../shared/rows/query.ts";
import { address, post } from "../api.ts";
import type { Edition } from "../edition.ts";
import { follow, saveCsv } from "../save.ts";

/** Cloudflare takes addresses of up to 16 KB. */
const MAX_ADDRESS = 15_000;

/** Where rows come from: the page's own tables, or the server. */
export interface RowsSource {
  list(query: RowsQuery, signal: AbortSignal): Promise<RowsResult>;
  save(query: RowsQuery): Promise<void>;
}

const served: RowsSource = {
  list: async (query, signal) => (await post("/rows", query, signal)).json(),
  async save(query) {
    // The browser streams a link to disk, where a fetch would gather it in memory.
    const link = address(`/rows.csv?${new URLSearchParams({ q: JSON.stringify(query) })}`);
    if (link.length <= MAX_ADDRESS) follow(link, "");
    else saveCsv(await (await post("/rows.csv", query)).blob(), query.dataset ?? "");
  },
};

export function sourceOf(edition: Edition, dataset: string | undefined): RowsSource {
  if (!edition.holds(dataset)) return served;
  return {
    list: async (query) => (await edition.island()).rows(query),
    async save(query) {
      const pieces: BlobPart[] = [];
      for await (const piece of await (await edition.island()).csv(query)) pieces.push(piece.slice());
      saveCsv(new Blob(pieces, { type: CSV_TYPE }), dataset ?? "");
    },
  };
}
