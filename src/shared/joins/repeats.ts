import { type Probe, type TaggedStatement, tagColumns } from "../model/join-plan.ts";
import { Refusal } from "../problems.ts";
import type { Dialect } from "../sources/dialect.ts";
import { readRows } from "../sources/read-rows.ts";
import type { Limits, Source } from "../sources/source.ts";

/** `rows` of the result stand for `originals` rows of the source. */
export interface Repeats {
  rows: number;
  originals: number;
  found: boolean;
}

/** More often than any row is repeated. */
const NEVER = 2_000_000_000;

/** Some warehouses have no LEAST. */
function least(names: string[]): string {
  const tests = names.slice(0, -1).map((name, at) => {
    const later = names.slice(at + 1).map((other) => `${name} <= ${other}`);
    return `when ${later.join(" and ")} then ${name}`;
  });
  return `case ${tests.join(" ")} else ${names.at(-1)} end`;
}

/**
 * A value from several tables is as often repeated as the least repeated of the rows behind it. A row that an outer
 * join made up has no tag, and so is no repeat.
 */
function countingSql({ sql, tags }: TaggedStatement, where: string | undefined, dialect: Dialect): string {
  const rows = `(${sql}) as islet_rows${where ? ` where ${where}` : ""}`;
  const names = tagColumns(tags);
  if (tags === 1) {
    const counts = `select count(${names[0]}) as total, count(distinct ${names[0]}) as originals from ${rows}`;
    return `select total, originals, total - originals from (${counts}) as islet_counts`;
  }
  const each = names.map(
    (tag) => `case when ${tag} is null then ${NEVER} else count(*) over (partition by ${tag}) end as ${tag}_times`,
  );
  return `select count(islet_times), sum(1 / ${dialect.asDouble("islet_times")}), count(nullif(islet_times, 1))
    from (select nullif(${least(names.map((tag) => `${tag}_times`))}, ${NEVER}) as islet_times
      from (select ${each.join(", ")} from ${rows}) as islet_each) as islet_counts`;
}

/** Runs probes within one time limit, and each only once. */
export class RepeatCounter {
  private readonly deadline: number;
  private readonly answers = new Map<string, Promise<number[]>>();

  constructor(
    private readonly source: Source,
    private readonly statements: TaggedStatement[],
    limits: Limits,
  ) {
    this.deadline = Date.now() + limits.timeoutMs;
  }

  /** Rejects with a Refusal if the source can't tell. */
  async count(probe: Probe): Promise<Repeats> {
    const key = JSON.stringify(probe);
    const answer = this.answers.get(key) ?? this.run(probe);
    this.answers.set(key, answer);
    const [rows, originals, repeated] = await answer;
    return { rows, originals, found: repeated > 0 };
  }

  /** Those of some functions that return several rows. */
  async setReturning(names: string[]): Promise<string[]> {
    const sql = names.length > 0 && this.source.dialect.rowIds?.listSetReturning(names);
    return sql ? (await readRows(this.source, sql, this.timeLeft(), names.length)).map(([name]) => String(name)) : [];
  }

  private async run({ statements, where }: Probe): Promise<number[]> {
    let failure: unknown;
    for (const statement of statements.map((index) => this.statements[index])) {
      const sql = countingSql(statement, where, this.source.dialect);
      try {
        // A failure to describe leaves a transaction usable, which a failure to read does not.
        if (this.source.dialect.transactional) await this.source.describe(sql, this.timeLeft());
      } catch (error) {
        failure = error;
        continue;
      }
      if (!(await this.lacksPlaces(statement))) return this.readNumbers(sql);
    }
    throw failure;
  }

  private async lacksPlaces({ stored }: TaggedStatement): Promise<boolean> {
    const sql = stored.length > 0 && this.source.dialect.rowIds?.countPlaceless(stored);
    return !!sql && (await this.readNumbers(sql))[0] > 0;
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
