import type { Extract } from "../compile/extract.ts";
import type { View } from "../compile/view.ts";
import { type Problem, Refusal } from "../problems.ts";
import { captureSnapshot } from "../snapshot/capture.ts";
import { memberWarnings } from "../snapshot/member-warnings.ts";
import { memorySink } from "../snapshot/memory-sink.ts";
import { openSnapshot } from "../snapshot/snapshot.ts";
import type { ResultColumn, Source } from "../sources/source.ts";

export const SEED_ROWS = 100_000;
export const CONNECTION_PATH = "/source/connection";
const LIMITS = { timeoutMs: 30_000 };

export interface Seed {
  rows: number;
  sampled: boolean;
  warnings: Problem[];
}

/** Tries a spec's statements on their source. Failures collect in `problems`, so that one publish reports them all. */
export class Probe {
  readonly problems: Problem[] = [];
  /** After a timeout or a lost connection, each further statement could keep the author waiting as long again. */
  private givenUp = false;

  constructor(private readonly open: () => Promise<Source>) {}

  /** Each statement has a transaction of its own, since one that fails ends it. */
  describe(dataset: string, sql: string): Promise<ResultColumn[] | undefined> {
    return this.attempt(dataset, async () => {
      const source = await this.open();
      return source.describe(sql, LIMITS).finally(() => source.close());
    });
  }

  /** Takes the statement's first rows through the pipeline of a refresh, and keeps nothing. */
  seed(view: View, extract: Extract): Promise<Seed | undefined> {
    return this.attempt(extract.dataset, async () => {
      const sink = memorySink();
      const manifest = await captureSnapshot(this.open, [extract], sink, { ...LIMITS, sampleRows: SEED_ROWS });
      const [{ rows, sampled }] = manifest.datasets;
      if (rows === 0) {
        const message = "The statement returns no rows. Publish once it has some, or loosen its conditions.";
        this.problems.push({ code: "no_rows", path: sqlPath(extract.dataset), message });
        return undefined;
      }
      const datasets = view.datasets.filter(({ key }) => key === extract.dataset);
      const snapshot = await openSnapshot(`seed-${crypto.randomUUID()}`, sink);
      return { rows, sampled, warnings: await memberWarnings({ ...view, datasets }, snapshot) };
    });
  }

  private async attempt<T>(dataset: string, action: () => Promise<T>): Promise<T | undefined> {
    if (this.givenUp) return undefined;
    try {
      return await action();
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== 422) throw error;
      this.givenUp = error.code === "connection" || error.code === "sql_timeout";
      for (const problem of error.problems) {
        const path = problem.code === "connection" ? CONNECTION_PATH : problem.path || sqlPath(dataset);
        this.problems.push({ ...problem, path });
      }
      return undefined;
    }
  }
}

export function sqlPath(dataset: string): string {
  return `/datasets/${dataset}/sql`;
}
