import type { TracedStatement } from "../lineage/facts.ts";
import { isAggregate, isSetReturning } from "../lineage/functions.ts";
import type { ColumnSource, Relation } from "../lineage/scope.ts";
import {
  type Call,
  childrenOf,
  conditionsOf,
  conjunctsOf,
  type Expression,
  expressionsOf,
  fromItemsOf,
  partsOf,
  type Query,
  queriesOf,
  type Select,
} from "../lineage/tree.ts";
import { Unprobeable } from "./route.ts";
import type { Term } from "./terms.ts";

const CHOOSES_ONE = new Set(["min", "max", "bool_and", "bool_or", "every", "any_value"]);

/** How a correlated select picks its rows by the outer row. */
interface Matching {
  /** Its own columns in conditions of the form `own = outer`. */
  columns: ColumnSource[];
  /** The other conditions that read both. With neither, it reads the outer row in some other place. */
  ranges: Expression[];
  /** There are only the first kind, so two runs get the same rows or none in common. */
  isEquality: boolean;
}

interface Scalar {
  query: Query;
  /** It stands outside any aggregate of a grouped select. */
  perGroup: boolean;
}

/** What a value is made of. */
export interface Ingredients {
  columns: ColumnSource[];
  /** Aggregates whose result changes if a row is repeated, and those that make a new value but don't mind. */
  aggregates: Call[];
  distinctAggregates: Call[];
  /** Windowed aggregates and set-returning functions, which read the rows of FROM without grouping them. */
  overRows: Call[];
  /** Calls with a window, which may take their arguments from other rows. */
  windows: Call[];
  /** Scalar ones: those that give the outer row a value of its own, and those that are tested as joins. */
  subqueries: Scalar[];
  lookups: Scalar[];
  hasCase: boolean;
  /** They hold where the term that is followed adds something. */
  conditions: string[];
  /** It is a constant, or a choice between constants, so adding it up counts rows. */
  countsRows: boolean;
}

/** The calls in a query's own select list. */
export function selectedCallsOf(query: Query): Call[] {
  const targets = query.kind === "select" ? query.targets : [];
  const parts = targets.flatMap((target) => (target.kind === "value" ? partsOf(target.value) : []));
  return parts.filter((part) => part.kind === "call");
}

export function hasGroupingSets(select: Select): boolean {
  return select.groupBy.some(({ kind }) => kind === "grouping_set");
}

/** It is a select list, a FROM and a WHERE, so any other select list would do as well. */
export function isBare(select: Select): boolean {
  const { with: ctes, distinct, groupBy, having, qualify, limited } = select;
  return !ctes && !distinct && groupBy.length === 0 && !having && !qualify && !limited;
}

export function nameOf({ item, name }: Relation): string {
  if (item.kind === "function") return `${item.name}()`;
  const own = item.kind === "table" ? item.name.join(".") : name || "a subquery";
  return item.alias && item.alias !== own ? `${own} (${item.alias})` : own;
}

/** Answers questions about the parts of one statement. Given a term, it sees only that part of a value. */
export class Inspector {
  private readonly outerColumns = new Map<Query, ColumnSource[]>();

  constructor(
    private readonly statement: TracedStatement,
    readonly lookups: ReadonlySet<Expression>,
    private readonly term: Term = new Map(),
  ) {}

  /** In the order written, which puts a lateral item after those that it reads. */
  relationsOf(query: Query): Relation[] {
    return query.kind === "select" ? this.statement.scope.relationsOf(query) : [];
  }

  isRecursive({ cte }: Relation): boolean {
    return !!cte && queriesOf(cte.query).some((query) => this.relationsOf(query).some((inner) => inner.cte === cte));
  }

  /** The columns of enclosing queries that a query reads. */
  outerColumnsOf(query: Query): ColumnSource[] {
    let columns = this.outerColumns.get(query);
    if (!columns) {
      const inside = new Set(queriesOf(query));
      const all = [...inside].flatMap(expressionsOf).flatMap((value) => this.sourcesIn(value));
      columns = all.filter(({ relation }) => !inside.has(relation.select));
      this.outerColumns.set(query, columns);
    }
    return columns;
  }

  matchingOf(select: Select): Matching {
    const isOwn = ({ relation }: ColumnSource): boolean => relation.select === select;
    const isInner = fromItemsOf(select).every((item) => item.kind !== "join" || item.type === "inner");
    const matching: Matching = { columns: [], ranges: [], isEquality: false };
    let explained = 0;
    let inRanges = 0;
    for (const condition of isInner ? conditionsOf(select) : conjunctsOf(select.where)) {
      const all = this.sourcesIn(condition);
      const outer = all.filter((source) => !isOwn(source)).length;
      const hasSubquery = partsOf(condition).some(({ kind }) => kind === "subquery");
      const sides = condition.kind === "operation" && condition.operator === "=" ? condition.args : [];
      const sources = sides.map((side) => this.sourcesIn(side));
      const own = sources.find((side) => side.length > 0 && side.every(isOwn));
      const matches = outer > 0 && !hasSubquery && own && sources.some((side) => !side.some(isOwn));
      if (matches) matching.columns.push(...own);
      // A condition on the outer row alone keeps all of a run's rows or none.
      if (matches || (outer === all.length && !hasSubquery)) explained += outer;
      else if (outer > 0) {
        matching.ranges.push(condition);
        inRanges += outer;
      }
    }
    const unexplained = this.outerColumnsOf(select).length - explained;
    if (unexplained > inRanges) return { columns: [], ranges: [], isEquality: false };
    return { ...matching, isEquality: unexplained === 0 };
  }

  /** What a CASE or a FILTER tests counts only where nothing else does, as in `case when paid then 1 else 0 end`. */
  ingredientsOf(expressions: Expression[], grouped: boolean, filter?: Expression): Ingredients {
    const found = this.gather(expressions, grouped, false);
    const { columns, aggregates, distinctAggregates, lookups } = found;
    if ([columns, aggregates, distinctAggregates, lookups].some(({ length }) => length > 0)) return found;
    return { ...this.gather(filter ? [...expressions, filter] : expressions, grouped, true), countsRows: true };
  }

  private sourcesIn(value: Expression): ColumnSource[] {
    return partsOf(value).flatMap((part) => (part.kind === "column" ? this.statement.scope.sourcesOf(part) : []));
  }

  private isAggregate(call: Call): boolean {
    return isAggregate({ ...call, over: undefined }, this.statement.catalog);
  }

  private gather(expressions: Expression[], grouped: boolean, withConditions: boolean): Ingredients {
    const found: Ingredients = {
      columns: [],
      aggregates: [],
      distinctAggregates: [],
      overRows: [],
      windows: [],
      subqueries: [],
      lookups: [],
      hasCase: false,
      conditions: [],
      countsRows: false,
    };
    const visit = (part: Expression, perGroup: boolean): void => {
      let children = childrenOf(part);
      const choice = this.term.get(part);
      if (choice) {
        children = [choice.operand];
        found.conditions.push(choice.condition);
        found.hasCase ||= part.kind === "case";
      } else if (part.kind === "column") {
        const sources = this.statement.scope.sourcesOf(part);
        if (sources.length === 0) throw new Unprobeable(`it isn't clear where ${part.name} comes from`);
        found.columns.push(...sources);
      } else if (part.kind === "case") {
        found.hasCase = true;
        if (!withConditions) children = part.results;
      } else if (part.kind === "subquery" && this.lookups.has(part)) {
        found.lookups.push({ query: part.query, perGroup });
      } else if (part.kind === "subquery") {
        found.columns.push(...this.outerColumnsOf(part.query));
        if (part.form === "scalar") found.subqueries.push({ query: part.query, perGroup });
      } else if (part.kind === "call") {
        children = part.args;
        const adds = this.isAggregate(part) && !CHOOSES_ONE.has(part.name);
        if (adds && !part.over) return void (part.distinct ? found.distinctAggregates : found.aggregates).push(part);
        if ((adds && !grouped) || isSetReturning(part)) found.overRows.push(part);
        if (part.over && part.args.length > 0) found.windows.push(part);
      }
      for (const child of children) visit(child, perGroup && !isAggregate(part, this.statement.catalog));
    };
    for (const expression of expressions) visit(expression, grouped);
    return found;
  }
}
