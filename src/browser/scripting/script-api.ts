import type { Filters, Query, Result, Value } from "../../shared/model/query.ts";
import type { CustomTile } from "../../shared/model/view.ts";
import { explorable } from "../../shared/page/explore.ts";
import { datasetOf, findField } from "../../shared/tiles/fields.ts";
import { figureFormatter, memberFormatter } from "../../shared/tiles/format.ts";
import { type Choice, withChoice } from "../../shared/tiles/selection.ts";
import { isChoice } from "../fragment.ts";
import type { ScriptHost, SqlRows } from "./host.ts";

export type Subscriber = (filters: Filters) => unknown;

/** `islet`, as an author's script sees it. docs/scripting.md is its manual. */
export interface ScriptApi {
  query(query: Query): Promise<Result>;
  getFilters(): Filters;
  setFilters(changes: Record<string, Choice | null>): void;
  subscribe(subscriber: Subscriber): () => void;
  format(name: string, value: Value, options?: { dataset?: string; exact?: boolean }): string;
  sql(statement: string): Promise<SqlRows>;
}

export function scriptApi(tile: CustomTile, host: ScriptHost, own: Pick<ScriptApi, "query" | "subscribe">): ScriptApi {
  const { view } = host.page();
  return {
    subscribe: own.subscribe,

    async query(query) {
      const { dataset = tile.dataset } = query;
      if (!tile.reads.includes(dataset)) throw new Error(`"${dataset}" is not among the datasets that this reads.`);
      return own.query({ ...query, dataset });
    },

    getFilters: () => structuredClone(host.page().filters),

    setFilters(changes) {
      let { selection } = host.page();
      for (const [name, choice] of Object.entries(changes)) {
        const field = findField(view, name);
        if (!field) throw new Error(`There is no dimension "${name}".`);
        if (choice !== null && !isChoice(choice, field.kind)) {
          throw new Error(`${JSON.stringify(choice)} is not a filter for "${name}", which has ${field.kind} members.`);
        }
        selection = withChoice(selection, name, choice ?? {});
      }
      host.select(selection);
    },

    format(name, value, { dataset = tile.dataset, exact = false } = {}) {
      const measure = datasetOf(view, dataset).measures.find(({ key }) => key === name);
      if (measure) return figureFormatter(measure, view.locale)(value ?? null)[exact ? "exact" : "text"];
      const field = findField(view, name, dataset);
      if (!field) throw new Error(`The dataset "${dataset}" has no measure or dimension "${name}".`);
      return memberFormatter(field, view.locale)(value ?? null);
    },

    async sql(statement) {
      if (!explorable(view).some(({ key }) => tile.reads.includes(key))) {
        throw new Error("SQL needs an in-file dataset with mode rows or hybrid.");
      }
      if (!host.sql) throw new Error("SQL needs the dashboard's link. Its engine does not travel in a file.");
      return host.sql(statement);
    },
  };
}
