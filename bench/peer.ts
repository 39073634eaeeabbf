import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import type { Filters, Query, Value } from "../src/shared/engine/query.ts";
import type { Case } from "./cases.ts";
import type { Choices } from "./clicks.ts";

export type Rows = Record<string, Value>[];

const SETTINGS = { threads: "2", autoinstall_known_extensions: "false", autoload_known_extensions: "false" };

const AGGREGATES: Record<string, string> = {
  revenue: "sum(amount)",
  orders: "count(*)",
  customers: "count(distinct customer_id)",
  median_amount: "median(amount)",
};

/** DuckDB at its best: native, with the table in memory, sorted by date, and its dimensions as ENUMs. */
export class Peer {
  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
    readonly choices: Choices,
  ) {}

  static async load(generator: string, { sql, categories, hasDay }: Case): Promise<Peer> {
    const instance = await DuckDBInstance.create(":memory:", SETTINGS);
    const connection = await instance.connect();
    const peer = new Peer(instance, connection, { members: {} });
    await connection.run(generator);
    for (const key of categories) {
      const members = `select distinct ${key} from (${sql}) where ${key} is not null order by 1`;
      await connection.run(`create type ${key}_enum as enum (${members})`);
      peer.choices.members[key] = (await peer.select(members)).map((row) => String(row[key]));
    }
    const enums = categories.map((key) => `cast(${key} as ${key}_enum) as ${key}`);
    await connection.run(
      `create table facts as select * replace (${enums}) from (${sql}) ${hasDay ? "order by day" : ""}`,
    );
    await connection.run("drop table orders");
    if (hasDay) {
      const [days] = await peer.select("select min(day) as first, max(day) - min(day) + 1 as count from facts");
      peer.choices.days = { first: String(days.first), count: Number(days.count) };
    }
    return peer;
  }

  async answer(queries: Query[], filters: Filters): Promise<Rows[]> {
    const results: Rows[] = [];
    for (const query of queries)
      results.push(await (query.sort ? this.top(query, filters) : this.group(query, filters)));
    return results;
  }

  close(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }

  /** Ranks by revenue first, so that distinct counts and medians are worked out for the winners alone. */
  private async top(query: Query, filters: Filters): Promise<Rows> {
    const { by: [key] = [], measures = [] } = query;
    const order = `order by revenue desc nulls last, ${key} limit ${query.limit}`;
    if (!measures.includes("customers")) return this.group(query, filters, order);
    const winners = await this.group({ ...query, measures: ["revenue"] }, filters, order);
    if (winners.length === 0) return [];
    return this.group(query, { ...filters, [key]: { in: winners.map((row) => row[key]) } }, order);
  }

  private group({ by = [], measures = [] }: Query, filters: Filters, order = "order by all"): Promise<Rows> {
    const keys = by.map((key) => (key === "day:month" ? "cast(date_trunc('month', day) as date) as day" : key));
    const columns = [...keys, ...measures.map((measure) => `${AGGREGATES[measure]} as ${measure}`)];
    const grouping = by.length > 0 ? `group by all ${order}` : "";
    return this.select(`select ${columns} from facts where ${this.condition(filters)} ${grouping}`);
  }

  /** Members are compared by `enum_code`, since a text literal would cast the column to text. */
  private condition(filters: Filters): string {
    const conditions = Object.entries(filters).map(([key, filter]) => {
      if (!filter.in) return `${key} between date '${filter.from}' and date '${filter.to}'`;
      const codes = filter.in.map((member) => this.choices.members[key].indexOf(String(member)));
      return `enum_code(${key}) in (${codes})`;
    });
    return conditions.join(" and ") || "true";
  }

  private async select(sql: string): Promise<Rows> {
    return (await this.connection.runAndReadAll(sql)).getRowObjectsJson() as Rows;
  }
}
