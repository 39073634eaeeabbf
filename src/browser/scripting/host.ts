import type { PageQuery } from "../../shared/model/query.ts";
import type { Selection } from "../../shared/tiles/selection.ts";
import type { PageContext } from "../../shared/tiles/tile.ts";
import type { VersionedAnswer } from "../api.ts";

export type SqlRows = Record<string, string | null>[];

/** What authors' scripts get of the page. */
export interface ScriptHost {
  page(): PageContext;
  /** Names the data on screen. It changes when a new snapshot arrives. */
  data(): string;
  /** Whether the dataset is answered in the page. */
  holds(dataset: string | undefined): boolean;
  select(selection: Selection): void;
  ask(query: PageQuery, signal: AbortSignal): Promise<VersionedAnswer>;
  /** Absent in the exported file. */
  sql?(statement: string): Promise<SqlRows>;
}
