import type { Filters, Query, Result } from "../../shared/model/query.ts";
import { blamesAQuery } from "../api.ts";
import type { ScriptHost } from "./host.ts";

export function loadSchema(): Promise<typeof import("../../shared/engine/query-schema.ts")> {
  return import("../../shared/engine/query-schema.ts");
}

/** The scripts' queries under one state of the filters and the data. Those asked together are one request. */
export class Round {
  private readonly lifetime = new AbortController();
  private readonly batches = new Map<boolean, { queries: Query[]; results: Promise<Result[]> }>();

  constructor(
    private readonly host: ScriptHost,
    readonly filters: Filters,
  ) {}

  /** Its open queries reject, so that a slow answer is never drawn over a newer one. */
  end(): void {
    this.lifetime.abort();
  }

  async query(query: Query): Promise<Result> {
    const inFile = this.host.holds(query.dataset);
    // The server checks the shape of what it is asked. The engine alone would pass over a misspelt filter.
    if (inFile) (await loadSchema()).parsePageQuery({ queries: [query] });
    const batch = this.batches.get(inFile) ?? this.open(inFile);
    const place = batch.queries.push(query) - 1;
    try {
      return (await batch.results)[place];
    } catch (error) {
      // One script's bad query must not fail another's.
      if (batch.queries.length === 1 || !blamesAQuery(error)) throw error;
      return (await this.ask([query]))[0];
    }
  }

  private open(inFile: boolean): { queries: Query[]; results: Promise<Result[]> } {
    const queries: Query[] = [];
    const results = Promise.resolve().then(() => {
      this.batches.delete(inFile);
      return this.ask(queries);
    });
    this.batches.set(inFile, { queries, results });
    return { queries, results };
  }

  private async ask(queries: Query[]): Promise<Result[]> {
    const { signal } = this.lifetime;
    const answer = this.host.ask({ filters: this.filters, queries }, signal);
    return (await answer.finally(() => signal.throwIfAborted())).results;
  }
}
