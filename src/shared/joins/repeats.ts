import { Refusal } from "../problems.ts";
import { readRows } from "../sources/read-rows.ts";
import type { Limits, Source } from "../sources/source.ts";
import { type Probe, type TaggedStatement, tagColumn } from "./join-plan.ts";

/** `rows` of the result stand for `originals` rows of the source. */
export interface Repeats {
  rows: number;
  originals: number;
  found: boolean;
}

/**
 * A value from several tables is as often repeated as the least repeated of the rows behind it. A row that an outer
 * join made up has no tag, and so is no repeat.
 */
function countingSql({ sql, tags }: TaggedStatement, where: string | undefined): string {
  const rows = `(${sql}) as islet_rows${where ? ` where ${where}` : ""}`;
  const names = Array.from({ length: tags }, (_, slot) => tagColumn(slot));
  if (tags === 1) {
    const counts = `select count(${names[0]}) as total, count(distinct ${names[0]}) as originals from ${rows}`;
    return `select total, originals, total - originals from (${counts}) as islet_counts`;
  }
  const times = names.map((tag) => `case when ${tag} is not null then count(*) over (partition by ${tag}) end`);
  return `select count(times), sum(1 / cast(times as double precision)), count(nullif(times, 1))
    from (select least(${times.join(", ")}) as times from ${rows}) as islet_counts`;
}

/** A foreign table has a `ctid` too, but it need not tell rows apart. */
function foreignTablesSql(tables: string[]): string {
  const ids = tables.map((table) => `(select tableoid from ${table} limit 1)`);
  return `(select count(*) from pg_catalog.pg_foreign_table where ftrelid in (${ids.join(", ")}))`;
}

/** Runs probes within one time limit, and each only once. */
export class RepeatCounter {
  private readonly deadline: number;
  private readonly answers = new Map<string, Promise<Repeats>>();

  constructor(
    private readonly source: Source,
    private readonly statements: TaggedStatement[],
    limits: Limits,
  ) {
    this.deadline = Date.now() + limits.timeoutMs;
  }

  /** Rejects with a Refusal if the source can't tell. */
  count(probe: Probe): Promise<Repeats> {
    const key = JSON.stringify(probe);
    const answer = this.answers.get(key) ?? this.run(probe);
    this.answers.set(key, answer);
    return answer;
  }

  /** Those of some functions that return several rows. */
  async setReturning(names: string[]): Promise<string[]> {
    if (names.length === 0) return [];
    const literals = names.map((name) => `'${name.replaceAll("'", "''")}'`).join(", ");
    const sql = `select distinct proname from pg_catalog.pg_proc where proretset and proname in (${literals})`;
    return (await readRows(this.source, sql, this.timeLeft(), names.length)).map(([name]) => String(name));
  }

  private async run({ statements, where }: Probe): Promise<Repeats> {
    let failure: unknown;
    for (const statement of statements.map((index) => this.statements[index])) {
      const sql = countingSql(statement, where);
      try {
        // A failure to describe leaves the transaction usable, which a failure to read does not.
        await this.source.describe(sql, this.timeLeft());
      } catch (error) {
        failure = error;
        continue;
      }
      if (await this.hasForeignTable(statement)) continue;
      const [rows, originals, repeated] = await this.readNumbers(sql);
      return { rows, originals, found: repeated > 0 };
    }
    throw failure;
  }

  private async hasForeignTable({ stored }: TaggedStatement): Promise<boolean> {
    return stored.length > 0 && (await this.readNumbers(`select ${foreignTablesSql(stored)}`))[0] > 0;
  }

  private async readNumbers(sql: string): Promise<number[]> {
    const [row] = await readRows(this.source, sql, this.timeLeft(), 1);
    return row.map(Number);
  }

  private timeLeft(): Limits {
    const timeoutMs = this.deadline - Date.now();
    if (timeoutMs <= 0) throw new Refusal(422, "sql_timeout", "The time ran out.");
    return { timeoutMs };
  }
}
