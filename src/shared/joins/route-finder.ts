import { excerpt, type TracedStatement } from "../lineage/facts.ts";
import { isSetReturning } from "../lineage/functions.ts";
import type { Relation } from "../lineage/scope.ts";
import { isGrouped, outputsAt } from "../lineage/structure.ts";
import {
  type Call,
  type Expression,
  type Query,
  queriesOf,
  type Select,
  type SetOperation,
  type Values,
} from "../lineage/tree.ts";
import { hasGroupingSets, type Ingredients, Inspector, isBare, nameOf, selectedCallsOf } from "./inspect.ts";
import {
  blankRoute,
  type InnerAggregate,
  inherited,
  type Route,
  type Routes,
  type Stage,
  Unprobeable,
} from "./route.ts";
import type { Term } from "./terms.ts";

/** CTEs that each read the last one twice would double both at every step. */
const MAX_WIDTH = 16;
const MAX_AGGREGATES = 200;
/** In place of a column: the rows of the first table, which is what a count reads. */
export const FIRST_TABLE = -1;
export const CORRELATED = "a correlated subquery";

/** Follows result columns down to the tables that they come from. */
export class RouteFinder {
  private readonly found = new Map<Query, Map<string, Routes>>();
  readonly inspector: Inspector;

  constructor(
    private readonly statement: TracedStatement,
    lookups: ReadonlySet<Expression>,
    term?: Term,
  ) {
    this.inspector = new Inspector(statement, lookups, term);
  }

  /** For a value made of these columns of a query. */
  routesOf(query: Query, columns: number[]): Routes {
    const known = this.found.get(query) ?? new Map<string, Routes>();
    this.found.set(query, known);
    const key = [...new Set(columns)].sort().join();
    const routes = known.get(key) ?? this.find(query, columns);
    known.set(key, routes);
    if (routes.value.width > MAX_WIDTH || routes.aggregates.length > MAX_AGGREGATES) {
      throw new Unprobeable("the value is made of too many tables or aggregates");
    }
    return routes;
  }

  private find(query: Query, columns: number[]): Routes {
    if (query.kind === "select") return this.throughSelect(query, columns);
    return query.kind === "set" ? this.throughSet(query, columns) : this.throughValues(query, columns);
  }

  private throughValues(values: Values, columns: number[]): Routes {
    const cells = values.rows.flatMap((row) => columns.flatMap((column) => row[column] ?? []));
    const outer = this.inspector.ingredientsOf(cells, false).columns;
    return { value: numbered({ ...blankRoute(values), outer }, "VALUES"), aggregates: [] };
  }

  private throughSet(set: SetOperation, columns: number[]): Routes {
    // The other branches of an EXCEPT or an INTERSECT only choose among the rows of the first.
    const branches = set.operator === "union" ? set.branches : set.branches.slice(0, 1);
    return this.sideBySide(
      set,
      branches.map((branch) => this.routesOf(branch, columns)),
    );
  }

  private sideBySide(set: SetOperation, inner: Routes[]): Routes {
    const joined = (routes: Route[]): Route => ({
      ...blankRoute(set),
      ...inherited(routes),
      branches: set.branches.map((branch) => routes.find(({ query }) => query === branch) ?? blankRoute(branch)),
      width: Math.max(...routes.map(({ width }) => width)),
      outer: routes.flatMap(({ outer }) => outer),
      restarts: routes.some(({ restarts }) => restarts),
    });
    return {
      value: joined(inner.map(({ value }) => value)),
      aggregates: inner.flatMap(({ aggregates }) => lifted(aggregates, (route) => joined([route]))),
    };
  }

  private throughSelect(select: Select, columns: number[]): Routes {
    const { inspector } = this;
    const outputs = this.statement.scope.outputsOf(select);
    const values = columns.flatMap((column) => outputs[column]?.value ?? []);
    const grouped = isGrouped(select, this.statement);
    const made = inspector.ingredientsOf(values, grouped);
    made.countsRows ||= columns.includes(FIRST_TABLE);
    const calls = [...made.aggregates, ...made.distinctAggregates];
    const correlated = inspector.outerColumnsOf(select).length > 0;

    const isAllAggregates = calls.length > 0 && made.columns.length === 0 && made.lookups.length === 0;
    const plain = isAllAggregates ? undefined : this.throughFrom(select, made);
    const aggregates = (plain?.aggregates ?? []).map((inner) => (grouped ? this.pastGroups(inner, select) : inner));
    for (const call of [...calls, ...made.overRows]) {
      const { value: input, aggregates: deeper } = this.inputOf(select, call);
      const adds = made.aggregates.includes(call);
      // Runs that are matched by equality read the same rows or none in common, and one row stands for each run's.
      const mayOverlap = correlated && !input.restarts && !inspector.matchingOf(select).isEquality;
      if ((input.joins.length > 0 || mayOverlap) && !call.distinct) {
        const aggregate = { select, call, input, stages: [] };
        if (correlated && (!adds || hasGroupingSets(select))) {
          throw new Unprobeable(`${call.name}() runs once for each row, and its rows can't be followed out`);
        }
        if (adds) aggregates.push(this.pastGroups({ ...aggregate, onward: input }, select, call));
        else if (call.over) aggregates.push(pastStage(aggregate, { select, rows: input, call, window: call }));
        else aggregates.push({ ...aggregate, stages: [{ select, rows: input, call }] });
      }
      // A set-returning function's or a window's arguments are among the plain columns too.
      if (!calls.includes(call)) continue;
      aggregates.push(...deeper.map((inner) => this.pastGroups(inner, select, adds ? call : undefined)));
    }

    let value = plain?.value ?? blankRoute(select);
    if (calls.length > 0 || hasGroupingSets(select)) {
      // Numbers would start again in each run of a correlated query, so there one row stands for its group.
      const input = calls.length > 0 ? this.inputOf(select, calls[0]).value : value;
      const group = `the groups of ${input.tables.join(" and ")}`;
      value = correlated ? { ...input, standsFor: calls[0] } : numbered(blankRoute(select), group);
    }
    const repeaters = selectedCallsOf(select).filter(isSetReturning);
    // With no FROM, the first table is the one that the function makes.
    const countsTheirRows = made.countsRows && select.from.length === 0 && !correlated && made.subqueries.length === 0;
    const splitters = countsTheirRows ? repeaters : made.overRows.filter(isSetReturning);
    if (splitters.length > 0) value = numbered({ ...value, joins: [], splits: true }, `${splitters[0].name}()`);
    if (repeaters.length > 0 && splitters.length === 0) {
      value = { ...value, joins: [...value.joins, ...repeaters.map(({ name }) => `${name}()`)] };
    }
    return {
      value: { ...value, picks: value.picks || made.hasCase },
      aggregates: this.withOtherRows(aggregates, select, made.windows),
    };
  }

  /** A running total or a `lag` brings in the sums of other rows, which count even if those rows are dropped later. */
  private withOtherRows(aggregates: InnerAggregate[], select: Select, windows: Call[]): InnerAggregate[] {
    if (windows.length === 0 || aggregates.length === 0) return aggregates;
    if (this.inspector.outerColumnsOf(select).length > 0) {
      throw new Unprobeable(`${windows[0].name}() runs once for each row, and its rows can't be followed out`);
    }
    if (isGrouped(select, this.statement)) {
      return aggregates.map((each) => (each.stages.at(-1)?.select === select ? { ...each, onward: undefined } : each));
    }
    const broughtIn = (window: Call): InnerAggregate[] =>
      this.inputOf(select, window).aggregates.flatMap((inner) =>
        inner.onward ? pastStage(inner, { select, rows: inner.onward, window }) : [],
      );
    return [...aggregates, ...windows.flatMap(broughtIn)];
  }

  /** Takes an aggregate's tags from the rows of a grouped select to its groups. */
  private pastGroups(aggregate: InnerAggregate, select: Select, call?: Call): InnerAggregate {
    const { onward: rows } = aggregate;
    if (!rows || rows.lookups.some(({ perGroup }) => perGroup)) return aggregate;
    if (this.inspector.outerColumnsOf(select).length > 0) {
      if (rows.listed?.restart)
        throw new Unprobeable("a join of a function's rows is added up twice, each time for each row");
      const listed = rows.listed ?? { width: rows.width, restart: rows.restarts };
      return { ...aggregate, onward: { ...rows, gathers: { call }, listed, width: 1 } };
    }
    return pastStage(aggregate, { select, rows, call });
  }

  private inputOf(select: Select, call: Call): Routes {
    const made = this.inspector.ingredientsOf(call.args, false, call.filter);
    // To an aggregate, an outer query's column is a constant.
    const own = made.columns.filter(({ relation }) => relation.select === select);
    const countsRows = made.countsRows || (own.length === 0 && made.lookups.length === 0);
    return this.throughFrom(select, { ...made, columns: own, countsRows });
  }

  /** From the items of a select's FROM to its rows before any grouping. */
  private throughFrom(select: Select, made: Ingredients, first: number = 0): Routes {
    const { columns, subqueries, lookups, hasCase, countsRows, conditions } = made;
    const relations = this.inspector.relationsOf(select);
    const route: Route = { ...blankRoute(select), conditions };
    const aggregates: InnerAggregate[] = [];
    const wanted = new Map<Relation, { columns: number[]; splitBy: Relation[] }>();
    const want = (sources: Ingredients["columns"], splitBy: Relation[]): void => {
      for (const source of sources) {
        const { columns = [], splitBy: others = [] } = wanted.get(source.relation) ?? {};
        if (source.relation.select !== select) route.outer.push(source);
        else
          wanted.set(source.relation, {
            columns: [...columns, source.index],
            splitBy: [...new Set([...others, ...splitBy])],
          });
      }
    };
    want(columns, []);
    if (countsRows && relations.length > 0) want([{ relation: relations[first], index: FIRST_TABLE, name: "" }], []);

    for (const { query, perGroup } of lookups) {
      const inner = this.lookUp(query);
      const { outer, restarts, width } = inner.value;
      want(restarts ? this.inspector.outerColumnsOf(query) : outer, []);
      if (!restarts) route.lookups.push({ route: inner.value, perGroup });
      route.width += restarts ? 0 : width;
      aggregates.push(...lifted(inner.aggregates, (onward) => lookingUp(select, onward, perGroup)));
    }

    // Backwards, since a lateral item's value may be made of the items before it.
    const entering: Route[] = [];
    for (const relation of [...relations].reverse()) {
      const asked = wanted.get(relation);
      if (!asked) continue;
      const inner = this.into(relation, asked.columns);
      const { outer, restarts, width } = inner.value;
      const splits = restarts && outer.some((source) => source.relation.select === select);
      want(outer, splits ? [...asked.splitBy, relation] : asked.splitBy);
      if (width > 0) route.tagged.set(relation, inner.isLeaf ? undefined : inner.value);
      if (width > 0 && !splits) route.reads.push({ relation, splitBy: asked.splitBy, restarts });
      route.width += splits ? 0 : width;
      route.restarts ||= restarts && !splits;
      entering.push(splits ? { ...inner.value, tables: [] } : inner.value);
      aggregates.push(...lifted(inner.aggregates, (onward) => carrying(select, onward, relation)));
    }
    for (const { query, perGroup } of subqueries) {
      // It is the outer row's own value, which only a join inside it can inflate.
      const joined = this.routesOf(query, [0]).aggregates.filter(({ input }) => input.joins.length > 0);
      aggregates.push(...lifted(joined, (onward) => lookingUp(select, onward, perGroup)));
    }

    Object.assign(route, inherited([...entering.reverse(), ...route.lookups.map((lookup) => lookup.route)]));
    if (route.lookups.length > 0) route.joins.push(CORRELATED);
    const others = relations.filter((relation) => !route.tagged.has(relation));
    if (relations.length > 1) route.joins.push(...(others.length > 0 ? others : relations.slice(1)).map(nameOf));
    route.picks ||= hasCase;
    return { value: relations.length > 0 ? route : numbered(route, "a SELECT without FROM"), aggregates };
  }

  /** The routes out of a scalar subquery that several rows may share. */
  private lookUp(query: Query): Routes {
    const { inspector, statement } = this;
    const routes = this.routesOf(query, [0]);
    const isSettled = (part: Query): boolean =>
      part.kind !== "select" ||
      !isGrouped(part, statement) ||
      inspector.matchingOf(part).isEquality ||
      routes.aggregates.some(({ select }) => select === part);
    const doubt = queriesOf(query).every(isSettled)
      ? undefined
      : `${excerpt(statement, query.span)} is matched by more than "=", so it isn't clear which rows share its value`;
    if (query.kind === "select" && isGrouped(query, statement)) {
      const { columns, ranges, isEquality } = inspector.matchingOf(query);
      // Any row that `=` matches names the run, and a total of 0 adds nothing however often it is looked up.
      if (columns.length > 0 && (isEquality || (doubt && isBare(query)))) {
        const { value } = this.throughFrom(query, {
          ...inspector.ingredientsOf([], false),
          columns,
          countsRows: false,
        });
        return { ...routes, value: { ...value, picks: true, ignores: ranges, unsure: doubt ?? value.unsure } };
      }
    }
    if (doubt) throw new Unprobeable(doubt);
    return routes;
  }

  /** A step's value is a new row's, or that of the row before it. One made of both has no end of terms. */
  private throughRecursion(self: Relation, set: Query, columns: number[]): Routes {
    const { inspector } = this;
    const unclear = (what: string): Unprobeable => new Unprobeable(`${nameOf(self)} is a recursive CTE that ${what}`);
    const usesIn = (query: Query): Relation[] => inspector.relationsOf(query).filter(({ cte }) => cte === self.cte);
    const madeOf = (query: Query): Expression[] => columns.flatMap((at) => outputsAt(query, at, this.statement.scope));
    const isPlain = (branch: Query): boolean => queriesOf(branch).flatMap(usesIn).length === usesIn(branch).length;
    if (set.kind !== "set" || set.with || self.cte?.extraColumns.length || !set.branches.every(isPlain)) {
      throw unclear("has SEARCH or CYCLE, or reads itself in a subquery");
    }
    const startsConstant = inspector.ingredientsOf(madeOf(set.branches[0]), false).countsRows;
    const throughStep = (step: Select, relation: Relation): Routes => {
      const made = inspector.ingredientsOf(madeOf(step), false);
      const earlier = made.columns.filter((source) => source.relation === relation);
      const others = inspector.relationsOf(step).filter((other) => other !== relation);
      // With no join, a step makes a new row of each, as a function would. Under UNION, new tags might never end.
      if (others.length === 0 && set.all) {
        return { value: { ...blankRoute(step), recursion: { relation, carries: true, splits: true } }, aggregates: [] };
      }
      const isOwnPast = earlier.length === made.columns.length && earlier.every(({ index }) => columns.includes(index));
      if (earlier.length > 0 && isOwnPast && !startsConstant && madeOf(step).every(({ kind }) => kind === "column")) {
        const value = { ...blankRoute(step), joins: others.map(nameOf), recursion: { relation, carries: true } };
        return { value, aggregates: [] };
      }
      // A depth starts as a constant, and counts rows as one does.
      if (others.length === 0 || (earlier.length > 0 && !(isOwnPast && startsConstant))) {
        throw unclear("works this value out from the step before");
      }
      const fresh = earlier.length > 0 ? { ...made, columns: [], countsRows: true } : made;
      const { value, aggregates } = this.throughFrom(step, fresh, inspector.relationsOf(step).indexOf(others[0]));
      return { value: { ...value, recursion: { relation, carries: false } }, aggregates };
    };
    const inner = set.branches.map((branch) => {
      const [use] = usesIn(branch);
      return use ? throughStep(use.select, use) : this.routesOf(branch, columns);
    });
    const { value, aggregates } = this.sideBySide(set, inner);
    if (aggregates.some(({ stages }) => stages.length === 0)) throw unclear("adds up a correlated subquery");
    return { value, aggregates: aggregates.map((aggregate) => ({ ...aggregate, onward: undefined })) };
  }

  /** Whether a recursive CTE has a join, or starts with a value that came through one. */
  private recursesOverJoin(query: Query, columns: number[]): boolean {
    if (queriesOf(query).some((part) => this.inspector.relationsOf(part).length > 1)) return true;
    if (query.kind !== "set") return false;
    const { value, aggregates } = this.routesOf(query.branches[0], columns);
    return value.joins.length > 0 || aggregates.length > 0;
  }

  private into(relation: Relation, columns: number[]): Routes & { isLeaf?: boolean } {
    const { item, query } = relation;
    if (query && !this.inspector.isRecursive(relation)) return this.routesOf(query, columns);
    if (query && this.recursesOverJoin(query, columns)) {
      return this.throughRecursion(relation, query, columns);
    }
    const outer =
      item.kind === "function" ? this.inspector.ingredientsOf(item.calls.flatMap(argumentsOf), false).columns : [];
    return {
      value: numbered({ ...blankRoute(relation.select), outer }, nameOf(relation)),
      aggregates: [],
      isLeaf: true,
    };
  }
}

function pastStage(aggregate: InnerAggregate, stage: Stage): InnerAggregate {
  const onward = { ...blankRoute(stage.select), namesGroups: true, window: stage.window, width: 1 };
  return { ...aggregate, stages: [...aggregate.stages, stage], onward };
}

function argumentsOf(call: Expression): Expression[] {
  return call.kind === "call" ? call.args : [call];
}

function numbered(route: Route, name: string): Route {
  const tables = route.tables.length > 0 ? route.tables : [name];
  return { ...route, numbered: true, width: Math.max(route.width, 1), restarts: route.outer.length > 0, tables };
}

/** A route that only hands on the tags of one FROM item. */
function carrying(select: Select, inner: Route, relation: Relation): Route {
  const reads = [{ relation, splitBy: [] }];
  return {
    ...blankRoute(select),
    ...inherited([inner]),
    width: inner.width,
    tagged: new Map([[relation, inner]]),
    reads,
  };
}

/** The same for a scalar subquery. */
function lookingUp(select: Select, route: Route, perGroup: boolean): Route {
  return { ...blankRoute(select), ...inherited([route]), width: route.width, lookups: [{ route, perGroup }] };
}

function lifted(aggregates: InnerAggregate[], lift: (onward: Route) => Route): InnerAggregate[] {
  return aggregates.map((aggregate) => ({ ...aggregate, onward: aggregate.onward && lift(aggregate.onward) }));
}
