import type { Island } from "../shared/island/island.ts";
import { splitGrain } from "../shared/model/calendar.ts";
import type { Filters, PageQuery } from "../shared/model/query.ts";
import type { PageData } from "../shared/page/page-data.ts";
import { Refusal, type RefusalStatus } from "../shared/problems.ts";
import { sleep } from "../shared/sleep.ts";
import { blamesAQuery, fetchAnswer, fetchPageData, type VersionedAnswer } from "./api.ts";

const REHEARSALS = 4;

/**
 * Where figures come from: the page's own tables for the datasets that it holds, and the server for the rest. One
 * that holds any is tied to their snapshot, and asks the server for no other.
 */
export class Edition {
  private opened: Promise<Island> | undefined;

  constructor(readonly data: PageData) {
    // Ahead of the first click, which then needs no network and finds the first view's columns decoded.
    if (data.island) this.warm().catch(console.error);
  }

  holds(dataset: string | undefined): boolean {
    const { island, view } = this.data;
    return island !== undefined && view.datasets.some(({ key, inFile }) => key === dataset && inFile);
  }

  /** The engine is a chunk of its own, which a served page never loads. */
  island(): Promise<Island> {
    this.opened ??= import("../shared/island/island.ts")
      .then(({ Island }) => Island.open(this.data.view, this.data.island ?? ""))
      .catch((error) => {
        this.opened = undefined;
        throw error;
      });
    return this.opened;
  }

  /** The queries are all on datasets that the page holds, or all on others. */
  async ask(query: PageQuery, signal: AbortSignal): Promise<VersionedAnswer> {
    if (this.data.island === undefined) return fetchAnswer(query, signal);
    const { snapshot, refreshed_at, version } = this.data.status;
    const origin = { snapshot: snapshot ?? "", refreshed_at: refreshed_at ?? "", version };
    if (!this.holds(query.queries[0]?.dataset)) return fetchAnswer({ ...query, snapshot: origin.snapshot }, signal);

    const island = await this.island();
    const start = performance.now();
    const results = await island.answer(query).catch((error) => {
      if (blamesAQuery(error)) throw error;
      console.error(error);
      // As the server would, so that the tiles go on to ask one by one.
      throw new Refusal(500 as RefusalStatus, "internal", "The query could not be answered.");
    });
    performance.measure("islet:answer", { start });
    return { ...origin, results };
  }

  /** The edition of the live snapshot. */
  async latest(): Promise<Edition> {
    if (this.data.island === undefined) return this;
    const data = await fetchPageData();
    const [now, before] = [data.status, this.data.status];
    if (now.state === before.state && now.version === before.version) {
      return now.snapshot === before.snapshot ? this : new Edition(data);
    }
    location.reload();
    return this;
  }

  private async warm(): Promise<void> {
    const island = await this.island();
    const { filters, queries = [] } = this.data.firstView?.query ?? {};
    const held = queries.filter(({ dataset }) => this.holds(dataset));
    const results = await island.answer({ filters, queries: held });
    // Rehearsed clicks have the browser compile the engine's loops: for small groups, large ones, and several filters.
    const members = held.flatMap(({ by: [name] = [] }, index) => {
      const [row] = results[index].rows;
      return name && row ? [{ name, values: [row[splitGrain(name).key]] }] : [];
    });
    let before: Filters = {};
    for (const { name, values } of members.slice(0, REHEARSALS)) {
      const allBut = { [name]: { not_in: values } };
      for (const clicked of [allBut, { [name]: { in: values } }, { ...before, ...allBut }]) {
        await sleep(0);
        await island.answer({ filters: clicked, queries: held });
      }
      before = allBut;
    }
    performance.mark("islet:ready");
  }
}
