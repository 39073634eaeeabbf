import type { Filter, Filters, Query, Result } from "../src/shared/model/query.ts";
import type { Case } from "./cases.ts";
import type { Choices } from "./clicks.ts";
import type { Duck, Rows } from "./duck.ts";
import { HOLISTIC, MEASURES, STOCK } from "./measures.ts";

export type Expected = Pick<Result, "rows" | "other">;
/** Which of a measure's expressions is used. */
type Way = "sql" | "checkSql";

const MONTH = "cast(date_trunc('month', day) as date)";

/** DuckDB at its best: native, with the table `facts` in memory, sorted by date, and its dimensions as ENUMs. */
export class Peer {
  private constructor(
    readonly duck: Duck,
    readonly choices: Choices,
  ) {}

  /** It takes the place of the last case's. */
  static async load(duck: Duck, { sql, categories, hasDay }: Case): Promise<Peer> {
    const choices: Choices = { members: {} };
    await duck.run("drop table if exists facts");
    for (const key of categories) {
      const members = `select distinct ${key} from (${sql}) where ${key} is not null order by 1`;
      await duck.run(`drop type if exists ${key}_enum; create type ${key}_enum as enum (${members})`);
      const rows = await duck.run(`select unnest(enum_range(null::${key}_enum)) as member`);
      choices.members[key] = rows.map(({ member }) => String(member));
    }
    const enums = categories.map((key) => `cast(${key} as ${key}_enum) as ${key}`);
    await duck.run(`create table facts as select * replace (${enums}) from (${sql}) ${hasDay ? "order by day" : ""}`);
    if (hasDay) {
      const [days] = await duck.run("select min(day) as first, max(day) - min(day) + 1 as count from facts");
      choices.days = { first: String(days.first), count: Number(days.count) };
    }
    return new Peer(duck, choices);
  }

  /** `within` is passed over, so it may name only queries that leave no member out. */
  async answer(queries: Query[], filters: Filters, grant: Filters = {}, way: Way = "sql"): Promise<Expected[]> {
    const results: Expected[] = [];
    for (const query of queries) {
      const all = [{ ...filters, ...query.filters }, grant];
      results.push(query.sort ? await this.top(query, all, way) : { rows: await this.group(query, all, way) });
    }
    return results;
  }

  where(...all: Filters[]): string {
    const conditions = all.flatMap((each) => Object.entries(each).map(([key, filter]) => this.passes(key, filter)));
    return conditions.join(" and ") || "true";
  }

  /** Ranks by revenue first, so that distinct counts and medians are worked out for the winners alone. */
  private async top(query: Query, all: Filters[], way: Way): Promise<Expected> {
    const { by: [key] = [], measures = [] } = query;
    const order = `revenue desc nulls last, ${key}`;
    const isHolistic = measures.some((measure) => HOLISTIC.includes(measure));
    const ranked = await this.group(isHolistic ? { ...query, measures: ["revenue"] } : query, all, way, order);
    if (ranked.length === 0) return { rows: [] };
    const winners = ranked.map((row) => row[key]);
    const rows = isHolistic ? await this.group(query, [...all, { [key]: { in: winners } }], way, order) : ranked;
    if (!query.other) return { rows };
    const rest = { measures: [...measures, "orders"] };
    const [{ orders, ...other }] = await this.group(rest, [...all, { [key]: { not_in: winners } }], way);
    return Number(orders) > 0 ? { rows, other } : { rows };
  }

  private group({ by = [], measures = [], limit }: Query, all: Filters[], way: Way, order = "all"): Promise<Rows> {
    const keys = by.map((key) => (key === "day:month" ? `${MONTH} as day` : key));
    const columns = [...keys, ...measures.map((key) => `${MEASURES[key][way] ?? MEASURES[key].sql} as ${key}`)];
    const period = measures.includes(STOCK) ? `and day in (${this.lastDays(by, all[0])})` : "";
    const grouping = by.length > 0 ? `group by all order by ${order} ${limit ? `limit ${limit}` : ""}` : "";
    return this.duck.run(`select ${columns} from facts where ${this.where(...all)} ${period} ${grouping}`);
  }

  private lastDays(by: string[], { day }: Filters): string {
    const grouping = by.includes("day:month") ? `group by ${MONTH}` : "";
    return `select max(day) from facts where ${this.where(day ? { day } : {})} ${grouping}`;
  }

  /** Members are compared by `enum_code`, since a text literal would cast the column to text. */
  private passes(key: string, filter: Filter): string {
    if (filter.from) return `${key} between date '${filter.from}' and date '${filter.to}'`;
    const members = this.choices.members[key];
    const part = filter.contains?.toLowerCase() ?? "";
    const named = filter.in ?? filter.not_in ?? members.filter((member) => member.toLowerCase().includes(part));
    const codes = named.map((member) => members.indexOf(String(member)));
    return codes.length > 0 ? `enum_code(${key}) ${filter.not_in ? "not in" : "in"} (${codes})` : "false";
  }
}
