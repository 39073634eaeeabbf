import type { ColumnSource, Relation } from "../lineage/scope.ts";
import type { Call, Expression, Query, Select } from "../lineage/tree.ts";

/** The way that a value takes up through a query, along which tags for its source rows can travel too. */
export interface Route {
  query: Query;
  /** The items of a select's FROM that get tags, each with the route inside it if it is a query. */
  tagged: Map<Relation, Route | undefined>;
  /** Those whose tags go on up. */
  reads: Read[];
  /** The scalar subqueries whose tags go up after those. */
  lookups: Lookup[];
  /** A row keeps its tags only if all of these hold. */
  conditions: string[];
  /** Conditions of a scalar subquery's WHERE that are left out. */
  ignores?: Expression[];
  /** A set operation's. */
  branches: Route[];
  /** The query makes rows of its own, and numbers them. */
  numbered: boolean;
  /** Those rows come from a set-returning function in its select list. */
  splits?: boolean;
  /** Its one tag is the place of each group in the order of the keys. */
  namesGroups?: boolean;
  /** Its groups are then the partitions of this call's window. */
  window?: Call;
  /** A group lists the tags of all its rows, or of those that `call` reads. Without it, one row stands for the group. */
  gathers?: { call?: Call };
  /** Its one tag is such a list, with `width` tags in each entry. Those that `restart` mean a row only within their list. */
  listed?: { width: number; restart: boolean };
  /** The row that stands for a group is one that this aggregate reads. */
  standsFor?: Call;
  /** In a step of a recursive CTE: its use of itself, whether the tags of that go on, and whether they then name new rows. */
  recursion?: { relation: Relation; carries: boolean; splits?: boolean };
  /** The columns of outer queries that the value is made of. */
  outer: ColumnSource[];
  /** Its tags start again for each outer row. */
  restarts: boolean;
  /** How many tags a row has: one for each table that the value comes from. */
  width: number;
  /** The names of the tables where it starts, and of all that is joined to them on the way. */
  tables: string[];
  joins: string[];
  /** A CASE on the way may set a repeated value to 0. */
  picks: boolean;
  /** Why a repeated tag need not be a repeated value. */
  unsure?: string;
}

export interface Read {
  relation: Relation;
  /** The functions that split each of its rows into several values. */
  splitBy: Relation[];
  restarts?: boolean;
}

export interface Lookup {
  route: Route;
  /** It stands outside any aggregate of a grouped select, so it runs once for each group. */
  perGroup: boolean;
}

/** A select that groups or partitions the rows whose tags enter by `rows`. Only those that `call` reads count. */
export interface Stage {
  select: Select;
  rows: Route;
  call?: Call;
  window?: Call;
}

/** An aggregate inside the statement, whose result looks the same whether or not its rows were repeated. */
export interface InnerAggregate {
  select: Select;
  call: Call;
  /** To the rows that it reads. */
  input: Route;
  /** The groupings that those rows pass on their way up. Each hands on the names of its groups in place of their tags. */
  stages: Stage[];
  /** From the last stage to the result. Absent where all of that stage's groups count. */
  onward?: Route;
}

export interface Routes {
  value: Route;
  aggregates: InnerAggregate[];
}

/** In a list, it stands before each tag that starts again for each outer row. */
export const RESTART_MARK = "'@'";

/** Its message says why no probe can be written. */
export class Unprobeable extends Error {}

/** A route with no tags. */
export function blankRoute(query: Query): Route {
  return {
    query,
    tagged: new Map(),
    reads: [],
    lookups: [],
    conditions: [],
    branches: query.kind === "set" ? query.branches.map(blankRoute) : [],
    numbered: false,
    outer: [],
    restarts: false,
    width: 0,
    tables: [],
    joins: [],
    picks: false,
  };
}

/** What a route takes over from those that lead into it. */
export function inherited(routes: Route[]): Pick<Route, "tables" | "joins" | "picks" | "listed" | "unsure"> {
  return {
    tables: [...new Set(routes.flatMap(({ tables }) => tables))],
    joins: [...new Set(routes.flatMap(({ joins }) => joins))],
    picks: routes.some(({ picks }) => picks),
    unsure: routes.find(({ unsure }) => unsure)?.unsure,
    listed: routes.find(({ listed }) => listed)?.listed,
  };
}
