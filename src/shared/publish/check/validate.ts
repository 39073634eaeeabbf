import { adviseOnStatement, type Intentions } from "../../compile/reading/advice.ts";
import type { Author } from "../../control/context.ts";
import { planJoins } from "../../joins/plan.ts";
import type { StatementFacts } from "../../lineage/facts.ts";
import { numberOrText, numberText } from "../../model/decimal.ts";
import type { Value } from "../../model/query.ts";
import { type Problem, Refusal, refusal } from "../../problems.ts";
import { readRows, textBytes } from "../../sources/read-rows.ts";
import type { Limits, ResultColumn, Source } from "../../sources/source.ts";
import { withSource } from "../../sources/with-source.ts";
import { inFigures } from "../../words.ts";
import { statementLimits } from "./probe.ts";
import { findSource } from "./spec-source.ts";
import { readStatement } from "./statement-facts.ts";

const SHOWN_ROWS = 100;
/** A row's text columns share this many characters, which bounds the answer. */
const ROW_CHARACTERS = 100_000;

export interface Validation {
  columns: { name: string; type: string }[];
  row_count: number;
  rows: Record<string, Value>[];
  advisories: Problem[];
}

/** Runs a statement, and says what a publish would say of it. */
export async function validate(
  author: Author,
  { connection, sql, ...intentions }: { connection: string; sql: string } & Intentions,
): Promise<Validation> {
  const found = await findSource(author, connection);
  if ("problem" in found) throw refusal(422, found.problem.code, found.problem.message, "/connection");
  const { open, limits } = found.probe;
  return withSource(open, async (source) => {
    const columns = await source.describe(sql, limits);
    return tryStatement(source, await readStatement(author.env, source, sql, columns), intentions, limits);
  }).catch((error: unknown) => Promise.reject(placed(error)));
}

export async function tryStatement(
  source: Source,
  statement: StatementFacts,
  intentions: Intentions,
  limits: Limits = statementLimits({}),
): Promise<Validation> {
  const rowCount = await countRows(source, statement, limits);
  await holdToCap(source, statement, rowCount, limits);
  const advisories = [...adviseOnStatement(statement, intentions), ...joinAdvice(statement, source)];
  if (rowCount === 0) {
    advisories.push({
      code: "no_rows",
      path: "/sql",
      message: "The statement returns no rows, so a publish would be refused.",
    });
  }
  return {
    columns: statement.columns.map(({ name, typeName }) => ({ name, type: typeName })),
    row_count: rowCount,
    rows: rowCount === 0 ? [] : await firstRows(source, statement, limits),
    advisories,
  };
}

/** A source's failure names no place in the request. */
function placed(error: unknown): unknown {
  if (!(error instanceof Refusal)) return error;
  const problems = error.problems.map((problem) => ({
    ...problem,
    path: problem.code === "connection" ? "/connection" : "/sql",
  }));
  return new Refusal(error.status, error.code, error.message, problems);
}

/** By position, since a statement's columns may share a name or have none. */
function numbered({ sql, columns }: StatementFacts, { dialect }: Source): { names: string[]; from: string } {
  const names = columns.map((_, index) => `c${index}`);
  return { names, from: `from ${dialect.renamed(dialect.subquery(sql), "islet_statement", names)}` };
}

/** Counting each column makes the source work out every value, so that one which fails is found. */
async function countRows(source: Source, statement: StatementFacts, limits: Limits): Promise<number> {
  const { names, from } = numbered(statement, source);
  const counted = ["*", ...names.map((name) => `case when ${name} is null then 1 end`)];
  const counts = counted.map((value) => source.dialect.aggregate("count", value, "decimal"));
  return Number((await readRows(source, `select ${counts.join(", ")} ${from}`, limits, 1))[0][0]);
}

/** Selects each column as it is shown, with text cut to `characters`. */
function shown(source: Source, statement: StatementFacts, characters: number): string {
  const { dialect } = source;
  const { names, from } = numbered(statement, source);
  const values = statement.columns.map(({ type, typeName }, index) => {
    const name = names[index];
    if (type !== null && type !== "text") return dialect.sent(dialect.carry(name, type), type);
    if (type === "text" || dialect.printsAll) return `left(${dialect.asText(name)}, ${characters})`;
    return `case when ${name} is not null then ${dialect.literal(`(${typeName})`)} end`;
  });
  return `select ${values.join(", ")} ${from}`;
}

async function firstRows(source: Source, statement: StatementFacts, limits: Limits): Promise<Validation["rows"]> {
  const { columns } = statement;
  const characters = Math.floor(ROW_CHARACTERS / columns.length);
  const reading = source.dialect.limit(shown(source, statement, characters), SHOWN_ROWS);
  const rows = await readRows(source, reading, limits, SHOWN_ROWS);
  return rows.map((row) =>
    Object.fromEntries(columns.map((column, index) => [column.name, toValue(row[index], column)])),
  );
}

/** A number that JSON can't hold exactly stays text. */
function toValue(text: string | null, { type }: ResultColumn): Value {
  if (text === null) return null;
  if (type === "boolean") return text === "true";
  if (type === "double") return Number.isFinite(Number(text)) ? Number(text) : text;
  const digits = type === "decimal" ? numberText(text) : undefined;
  return digits === undefined ? text : numberOrText(digits);
}

/** The cap binds the whole result, though only its first rows are shown. */
async function holdToCap(source: Source, statement: StatementFacts, rows: number, limits: Limits): Promise<void> {
  const { inlineCap: cap, title, finish } = source.dialect;
  if (!cap) return;
  const tooMuch = (unit: "rows" | "bytes", size: string): Refusal =>
    refusal(
      422,
      `island_${unit}`,
      `The statement returns ${size} ${unit}, and a validation takes at most ${inFigures(cap[unit])} from ${title}. ` +
        "Validate a part of it, with TOP or a shorter window. Served data has no such limit: a dry run tries the whole statement.",
      "/sql",
    );
  if (rows > cap.rows) throw tooMuch("rows", inFigures(rows));
  let bytes = 0;
  for await (const batch of source.read(finish(shown(source, statement, cap.bytes + 1)), limits)) {
    bytes += textBytes(batch);
    if (bytes > cap.bytes) throw tooMuch("bytes", `more than ${inFigures(cap.bytes)}`);
  }
}

function joinAdvice(statement: StatementFacts, { dialect }: Source): Problem[] {
  const plan = statement.traced ? planJoins("statement", statement, [], dialect) : undefined;
  if (!plan) return [];
  const message =
    `The statement reads several row sources (${plan.constructs.join(", ")}), and a join that repeats rows inflates ` +
    "their sums and counts. A publish tests each measure for that on the data, and so does a dry run.";
  return [{ code: "row_sources", path: "/sql", message }];
}
