import type { Dashboard } from "./dashboard.ts";
import { ratio } from "./report.ts";
import { type Trial, timed } from "./trial.ts";
import { copyWithPsql } from "./warehouse.ts";

const ROUNDS = 2;

/** The table has been read once already, by the first refresh, so neither side finds it colder. */
export async function measureRefresh({ subject, databaseUrl, record }: Trial, dashboard: Dashboard): Promise<void> {
  const sql = subject.hasDay ? `${subject.sql} order by 1` : subject.sql;
  let islet = 0;
  let psql = 0;
  for (let round = 0; round < ROUNDS; round++) {
    psql += (await timed(() => copyWithPsql(databaseUrl, sql))).ms;
    islet += (await timed(() => dashboard.refresh())).ms;
  }
  record("Refresh", {
    "Request to landed, s": islet / ROUNDS / 1000,
    "psql, s": psql / ROUNDS / 1000,
    "Refresh / psql": ratio(islet, psql),
  });
}
