/** A correlated subquery is a join in disguise: rows that look up the same value each add it again. */
import { hasFixedKey } from "../lineage/dimension-keys.ts";
import type { TracedStatement } from "../lineage/facts.ts";
import { isAggregate, PARTIALS } from "../lineage/functions.ts";
import { Identities } from "../lineage/identity.ts";
import type { Scope } from "../lineage/scope.ts";
import { definitionOf, isGrouped, outerReferences, outputsAt } from "../lineage/structure.ts";
import { conjunctsOf, type Expression, partsOf, type Query, type Select, type Subquery } from "../lineage/tree.ts";

interface Step {
  value: Expression;
  /** A repeat of it changes the figure. */
  matters: boolean;
  /** The select for each of whose result rows it is worked out. Absent inside an aggregate. */
  select?: Select;
}

/** The subqueries behind a result column whose value several rows may share, where that would change the figure. */
export function sharedLookups(statement: TracedStatement, column: number, matters: boolean): Subquery[] {
  const shared: Subquery[] = [];
  const { scope, catalog, tree } = statement;
  const stepsInto = (query: Query, index: number, matters: boolean): Step[] => {
    if (query.kind === "set") return query.branches.flatMap((branch) => stepsInto(branch, index, matters));
    if (query.kind === "values") return query.rows.flatMap((row) => (row[index] ? { value: row[index], matters } : []));
    return outputsAt(query, index, scope).map((value) => ({ value, matters, select: query }));
  };
  const seen = [new Set<Expression>(), new Set<Expression>()];
  const steps = stepsInto(tree, column, matters);
  for (const step of steps) {
    const { value, matters, select } = step;
    if (seen[Number(matters)].has(value)) continue;
    seen[Number(matters)].add(value);
    if (value.kind === "subquery") {
      if (value.form === "test") continue;
      if (matters && mayBeShared(value.query, select, statement)) shared.push(value);
      steps.push(...stepsInto(value.query, 0, matters));
    } else if (value.kind === "column") {
      for (const { relation, index } of scope.sourcesOf(value)) {
        if (relation.query) steps.push(...stepsInto(relation.query, index, matters));
      }
    } else if (value.kind === "call" && isAggregate(value, catalog)) {
      const adds = !value.distinct && (PARTIALS.get(value.name) ?? "sum") === "sum";
      steps.push(...value.args.map((arg) => ({ value: arg, matters: adds })));
    } else if (value.kind !== "constant") {
      const operands = value.kind === "case" ? value.results : value.kind === "cast" ? [value.value] : value.args;
      // `quantity * (select price ...)` is the row's own value.
      const scales = value.kind === "operation" && ["*", "/"].includes(value.operator);
      const isOwn = scales && operands.some((operand) => readsOwnRow(operand, scope));
      steps.push(...operands.map((operand) => ({ value: operand, matters: matters && !isOwn, select })));
    }
  }
  return shared;
}

function readsOwnRow(value: Expression, scope: Scope): boolean {
  const parts = partsOf(value).flatMap((part) => partsOf(definitionOf(part, scope)));
  return parts.some(({ kind }) => kind === "column") && !parts.some(({ kind }) => kind === "subquery");
}

/** `sum(o.quantity * price)` is the outer row's own value too. */
function isScaled(value: Expression, outer: Set<Expression>): boolean {
  if (value.kind === "cast") return isScaled(value.value, outer);
  if (value.kind === "call") return value.args.length > 0 && isScaled(value.args[0], outer);
  if (value.kind !== "operation" || !["*", "/"].includes(value.operator)) return false;
  return value.args.some((operand) => outer.has(operand) || isScaled(operand, outer));
}

function mayBeShared(query: Query, select: Select | undefined, statement: TracedStatement): boolean {
  const outer = new Set<Expression>(outerReferences(query, statement.scope));
  if (outer.size === 0 || outputsAt(query, 0, statement.scope).every((value) => isScaled(value, outer))) return false;
  const conditions = query.kind === "select" ? conjunctsOf(query.where) : [];
  const matched = conditions.flatMap((condition) => {
    if (condition.kind !== "operation" || condition.operator !== "=") return [];
    const sides = condition.args.filter((side) => partsOf(side).some((part) => outer.has(part)));
    return sides.length === 1 ? sides : [];
  });
  // A subquery that only unnests a column reads nothing but its own row.
  const readsNoTable =
    query.kind === "select" && statement.scope.relationsOf(query).every(({ item }) => item.kind === "function");
  return !readsNoTable && !nameOneRow(matched, select, statement);
}

/** Whether values hold a whole key: a table's, or that of a GROUP BY or DISTINCT. The probe tests joins after that. */
function nameOneRow(values: Expression[], select: Select | undefined, statement: TracedStatement): boolean {
  const { scope, catalog } = statement;
  const identities = new Identities(scope);
  const given = new Set(values.map((value) => identities.of(value)));
  const groupKeys = select && isGrouped(select, statement) ? scope.groupKeysOf(select) : [];
  const distinctKeys = select ? scope.distinctKeysOf(select).filter(({ kind }) => kind !== "subquery") : [];
  const isGiven = (keys: Expression[]): boolean =>
    keys.length > 0 && keys.every((key) => given.has(identities.of(key)));
  if (isGiven(groupKeys) || isGiven(distinctKeys)) return true;

  const sources = values.flatMap((value) => (value.kind === "column" ? scope.sourcesOf(value) : []));
  return [...new Set(sources.map(({ relation }) => relation))].some((relation) => {
    const { query } = relation;
    if (!query) return hasFixedKey(relation, (source) => given.has(identities.ofSource(source)), catalog);
    if (query.kind !== "select") return false;
    const own = sources.filter((source) => source.relation === relation);
    const inner = [...new Set(own.flatMap(({ index }) => outputsAt(query, index, scope)))];
    return nameOneRow(inner, query, statement);
  });
}
