import type { Filters, Result } from "../src/shared/model/query.ts";
import type { Case } from "./cases.ts";
import { checkResult } from "./check.ts";
import { Clicks } from "./clicks.ts";
import { Dashboard } from "./dashboard.ts";
import type { Data } from "./data.ts";
import { MEASURES } from "./measures.ts";
import type { Page } from "./pages.ts";
import { Peer } from "./peer.ts";
import type { Report, Row } from "./report.ts";
import type { Stacks } from "./stacks.ts";

/** Sizes above this are large: only the main cases run at them, and with fewer clicks. */
export const USUAL_ROWS = 1_000_000;

/** One case at one size. */
export class Trial {
  private loaded?: Promise<{ peer: Peer; clicks: Clicks }>;

  constructor(
    readonly subject: Case,
    readonly data: Data,
    readonly databaseUrl: string,
    readonly stacks: Stacks,
    readonly report: Report,
  ) {}

  get name(): string {
    return `${this.subject.name} at ${this.data.rows} rows`;
  }

  get isLarge(): boolean {
    return this.data.table === "orders" && this.data.rows > USUAL_ROWS;
  }

  async peer(): Promise<Peer> {
    return (await this.load()).peer;
  }

  /** Filter states that this trial has not asked yet. */
  async clicks(count: number): Promise<Filters[]> {
    return (await this.load()).clicks.take(count);
  }

  async dashboard(slug?: string): Promise<Dashboard> {
    return new Dashboard(await this.stacks.forTimes(), slug);
  }

  record(table: string, row: Row): void {
    this.report.add(table, { Rows: this.data.rows, Data: this.subject.name, ...row });
  }

  /** Throws unless the peer has the same results. Returns the time that it took over them. */
  async check({ queries, grant }: Page, filters: Filters, results: Result[]): Promise<number> {
    const peer = await this.peer();
    const { value, ms } = await timed(() => peer.answer(queries, filters, grant));
    const mayDiffer = queries.some(({ measures }) => measures?.some((key) => MEASURES[key].checkSql));
    const expected = mayDiffer ? await peer.answer(queries, filters, grant, "checkSql") : value;
    for (const [at, query] of queries.entries()) checkResult(this.subject, query, filters, results[at], expected[at]);
    return ms;
  }

  /** The same, but at a large size for one query only, which `turn` picks. The peer would take minutes over all. */
  async spotCheck(page: Page, filters: Filters, results: Result[], turn: number): Promise<void> {
    const at = turn % page.queries.length;
    if (this.isLarge) await this.check({ ...page, queries: [page.queries[at]] }, filters, [results[at]]);
    else await this.check(page, filters, results);
  }

  private load(): Promise<{ peer: Peer; clicks: Clicks }> {
    this.loaded ??= this.report.spend("loading DuckDB (within other steps)", async () => {
      const peer = await Peer.load(await this.data.duck(), this.subject);
      return { peer, clicks: new Clicks(peer.choices) };
    });
    return this.loaded;
  }
}

export async function timed<T>(work: () => Promise<T>): Promise<{ value: T; ms: number }> {
  const started = performance.now();
  const value = await work();
  return { value, ms: performance.now() - started };
}

export async function meanMs(rounds: number, work: (round: number) => Promise<unknown>): Promise<number> {
  let total = 0;
  for (let round = 0; round < rounds; round++) total += (await timed(() => work(round))).ms;
  return total / rounds;
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))];
}
