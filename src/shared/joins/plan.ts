import type { StatementFacts, TracedStatement } from "../lineage/facts.ts";
import { isSetReturning } from "../lineage/functions.ts";
import { fromItemsOf, type Query, queriesOf, type Subquery } from "../lineage/tree.ts";
import type { JoinPlan } from "../model/join-plan.ts";
import type { Aggregate } from "../model/view.ts";
import type { Dialect } from "../sources/dialect.ts";
import { selectedCallsOf } from "./inspect.ts";
import { sharedLookups } from "./lookups.ts";
import { QuestionWriter, UNMOVED_BY_REPEATS } from "./questions.ts";
import { Unprobeable } from "./route.ts";

export interface JoinMeasure {
  key: string;
  agg: Aggregate;
  /** The result column. Absent for a count of records. */
  column?: string;
  allowsFanOut: boolean;
}

function constructsOf(query: Query): string[] {
  const found = query.with ? ["CTE"] : [];
  if (query.kind !== "select") return found;
  const items = fromItemsOf(query);
  if (query.from.length > 1) found.push("comma join");
  if (items.some(({ kind }) => kind === "join")) found.push("join");
  if (items.some(({ kind }) => kind === "derived")) found.push("derived table");
  const joinsFunction = items.length > 1 && items.some(({ kind }) => kind === "function");
  if (joinsFunction || selectedCallsOf(query).some(isSetReturning)) found.push("set-returning function");
  return found;
}

function lookupsOf(statement: TracedStatement, { agg, column }: JoinMeasure): Subquery[] {
  const index = statement.columns.findIndex(({ name }) => name === column);
  return index < 0 ? [] : sharedLookups(statement, index, agg !== "count" && !UNMOVED_BY_REPEATS.includes(agg));
}

function planTraced(plan: JoinPlan, statement: TracedStatement, measures: JoinMeasure[], dialect: Dialect): JoinPlan {
  const writer = new QuestionWriter(statement, dialect);
  /** Says whether the questions can both verify and refuse. */
  const ask = ({ key, agg, column }: JoinMeasure, lookups: Subquery[]): boolean => {
    const before = plan.questions.length;
    try {
      for (const question of writer.questionsFor(agg, column, lookups)) {
        plan.questions.push({ measure: key, ...question });
      }
      return !plan.questions.slice(before).some(({ unsure }) => unsure);
    } catch (error) {
      if (!(error instanceof Unprobeable)) throw error;
      plan.doubts.push({ measure: key, reason: error.message });
      return false;
    }
  };
  for (const measure of measures) {
    const lookups = lookupsOf(statement, measure);
    // The joins around a lookup that can't be settled still can be.
    if (!ask(measure, lookups) && lookups.length > 0) ask(measure, []);
  }
  const calls = queriesOf(statement.tree)
    .flatMap(selectedCallsOf)
    .filter((call) => !isSetReturning(call));
  const functions = measures.length > 0 ? [...new Set(calls.map(({ name }) => name))] : [];
  return { ...plan, statements: writer.statements, functions };
}

/** Undefined for a statement with one row source, which nothing can repeat. */
export function planJoins(
  dataset: string,
  statement: StatementFacts,
  measures: JoinMeasure[],
  dialect: Dialect,
): JoinPlan | undefined {
  const waived = measures.filter(({ allowsFanOut }) => allowsFanOut).map(({ key }) => key);
  const plan: JoinPlan = {
    dataset,
    constructs: [],
    questions: [],
    statements: [],
    functions: [],
    doubts: [],
    waived: waived.sort(),
  };
  if (!statement.traced) {
    const reason = `the statement is untraced, because ${statement.reason}`;
    return { ...plan, constructs: ["untraced statement"], doubts: [{ reason }] };
  }
  const constructs = [...new Set(queriesOf(statement.tree).flatMap(constructsOf))];
  // Sorted, so that reordering measures leaves the plan as it is.
  const tested = measures.filter(({ allowsFanOut }) => !allowsFanOut).sort((a, b) => (a.key < b.key ? -1 : 1));
  if (tested.some((measure) => lookupsOf(statement, measure).length > 0)) constructs.push("correlated subquery");
  if (constructs.length === 0) return undefined;
  return planTraced({ ...plan, constructs }, statement, tested, dialect);
}
