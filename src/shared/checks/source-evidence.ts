import type { Obligation } from "../joins/obligation.ts";
import { settleJoins } from "../joins/probe.ts";
import { type Check, checkPath } from "../model/check.ts";
import type { Extract } from "../model/extract.ts";
import { type Problem, Refusal, refusal } from "../problems.ts";
import { readRows } from "../sources/read-rows.ts";
import type { Limits, Source } from "../sources/source.ts";
import type { Reference } from "./measure-checks.ts";

/** What the checks and joins needed to ask the source. */
export interface Evidence {
  answers: Map<Check, Reference>;
  /** Why a check's statement gave no answer. */
  faults: Map<Check, Problem>;
  joins: { obligation: Obligation; problems: Problem[] }[];
}

async function readNumber(source: Source, sql: string, limits: Limits): Promise<Reference> {
  const columns = await source.describe(sql, limits);
  const [{ type, typeName }] = columns;
  const unfit = (found: string): Refusal =>
    refusal(422, "sql", `equals_sql must give one number, and it gives ${found}. Select one aggregate.`);
  if (columns.length > 1) throw unfit(`${columns.length} columns`);
  if (type !== "decimal" && type !== "double") throw unfit(`a value of type ${typeName}`);
  const { subquery, renamed, sent, limit } = source.dialect;
  const from = renamed(subquery(sql), "islet_check", ["islet_number"]);
  const statement = limit(`select ${sent("islet_number", type)} from ${from}`, 2);
  const rows = await readRows(source, statement, limits, 2);
  if (rows.length > 1) throw unfit("several rows");
  return { value: rows[0]?.[0] ?? null, exact: type === "decimal" };
}

/** A snapshot keeps days, so an age in hours has to ask for the time. */
async function readNewest(
  source: Source,
  extract: Extract,
  key: string,
  limits: Limits,
): Promise<Reference | undefined> {
  const dimension = extract.dimensions.find((each) => each.key === key);
  if (dimension?.type !== "timestamp" && dimension?.type !== "timestamptz") return undefined;
  const { quote, subquery, carry } = source.dialect;
  const newest = carry(`max(islet_check.${quote(dimension.column)})`, dimension.type);
  const [[value]] = await readRows(
    source,
    `select ${newest} from (${subquery(extract.sql)}) as islet_check`,
    limits,
    1,
  );
  return { value, exact: true };
}

async function ask(source: Source, extract: Extract, check: Check, limits: Limits): Promise<Reference | undefined> {
  if (check.kind === "equals_sql") return readNumber(source, check.sql, limits);
  const inHours = check.kind === "max_age" && check.unit === "hour";
  return inHours ? readNewest(source, extract, check.subject, limits) : undefined;
}

/**
 * Runs in the transaction that read the data. A statement that fails ends that, so the rest run in another, to report
 * their own faults. Their answers are dropped, since they may have seen other data.
 */
export async function gatherEvidence(
  first: Source,
  open: () => Promise<Source>,
  extracts: Extract[],
  limits: Limits,
): Promise<Evidence> {
  const evidence: Evidence = { answers: new Map(), faults: new Map(), joins: [] };
  const checks = extracts.flatMap((extract) => (extract.checks ?? []).map((check) => ({ extract, check })));
  let source = first;
  async function reopen(): Promise<void> {
    await source.close();
    source = await open();
  }

  try {
    for (const { extract, check } of checks) {
      try {
        const answer = await ask(source, extract, check, limits);
        if (answer && source === first) evidence.answers.set(check, answer);
      } catch (error) {
        if (!(error instanceof Refusal) || error.code === "connection") throw error;
        const { code, message } = error.problems[0] ?? error;
        evidence.faults.set(check, { code, path: checkPath(extract.dataset, check), message });
        await reopen();
        // Each further statement could take as long again.
        if (code === "sql_timeout") break;
      }
    }
    for (const plan of extracts.flatMap(({ joins }) => joins ?? [])) {
      // A probe that failed must not leave the next dataset's joins untested.
      if (evidence.joins.at(-1)?.obligation.status === "open") {
        await (source.dialect.transactional ? readRows(source, "select 1", limits, 1).catch(reopen) : reopen());
      }
      evidence.joins.push(await settleJoins(source, plan, limits));
    }
    return evidence;
  } finally {
    if (source !== first) await source.close();
  }
}
