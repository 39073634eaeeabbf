import type { ControlEnv } from "../../control/context.ts";
import type { StatementFacts } from "../../lineage/facts.ts";
import { CONNECTION_PATH, sqlPath } from "../../model/spec-paths.ts";
import { type Problem, Refusal } from "../../problems.ts";
import { positiveSetting } from "../../settings.ts";
import type { Limits, ResultColumn, Source } from "../../sources/source.ts";
import { withSource } from "../../sources/with-source.ts";
import { readStatement } from "./statement-facts.ts";

const MAX_SECONDS = 30;

/** For a statement that an author waits for. */
export function statementLimits(env: Pick<ControlEnv, "STATEMENT_SECONDS">): Limits {
  const seconds = positiveSetting(env, "STATEMENT_SECONDS") ?? MAX_SECONDS;
  return { timeoutMs: 1000 * Math.min(seconds, MAX_SECONDS) };
}

/** Tries a spec's statements on their source. Failures collect in `problems`, so that one publish reports them all. */
export class Probe {
  readonly problems: Problem[] = [];
  /** After a timeout or a lost connection, each further statement could keep the author waiting as long again. */
  private givenUp = false;

  constructor(
    private readonly env: ControlEnv,
    readonly open: () => Promise<Source>,
  ) {}

  get limits(): Limits {
    return statementLimits(this.env);
  }

  /** Each statement has a transaction of its own, since one that fails ends it. */
  describe(dataset: string, sql: string): Promise<{ columns: ResultColumn[]; statement: StatementFacts } | undefined> {
    return this.attempt(dataset, () =>
      withSource(this.open, async (source) => {
        const columns = await source.describe(sql, this.limits);
        return { columns, statement: await readStatement(this.env, source, sql, columns) };
      }),
    );
  }

  /** A failure that names no place is put down to the dataset's statement. */
  async attempt<T>(dataset: string, action: () => Promise<T>): Promise<T | undefined> {
    if (this.givenUp) return undefined;
    try {
      return await action();
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== 422) throw error;
      this.givenUp = ["connection", "private_address", "sql_timeout"].includes(error.code);
      for (const problem of error.problems) {
        const path = problem.code === "connection" ? CONNECTION_PATH : problem.path || sqlPath(dataset);
        this.problems.push({ ...problem, path });
      }
      return undefined;
    }
  }
}
