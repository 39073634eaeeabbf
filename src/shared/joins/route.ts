import type { ColumnSource, Relation } from "../lineage/scope.ts";
import type { Call, Query, Select } from "../lineage/tree.ts";

/** The way that a value takes up through a query, along which tags for its source rows can travel too. */
export interface Route {
  query: Query;
  /** The items of a select's FROM that get tags, each with the route inside it if it is a query. */
  tagged: Map<Relation, Route | undefined>;
  /** Those whose tags go on up. */
  reads: Read[];
  /** Or else the tags come out of a scalar subquery. */
  subquery?: Route;
  /** A row keeps its tags only if all of these hold. */
  conditions: string[];
  /** A set operation's. */
  branches: Route[];
  /** The query makes rows of its own, and numbers them. */
  numbered: boolean;
  /** Those rows come from a set-returning function in its select list. */
  splits?: boolean;
  /** A group keeps the tags of all its rows that this aggregate reads. Without it, one row stands for the group. */
  gathers?: Call;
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
  /** A construct on the way that the tagged statement leaves out. */
  blindTo?: string;
}

export interface Read {
  relation: Relation;
  /** The functions that split each of its rows into several values. */
  splitBy: Relation[];
}

/** An aggregate inside the statement, whose result looks the same whether or not its rows were repeated. */
export interface InnerAggregate {
  select: Select;
  call: Call;
  /** To the rows that it reads. */
  input: Route;
  /** Takes their tags on up, to leave out groups that never reach the result. Absent where that can't be done. */
  onward?: Route;
  /** `onward` ends at the FROM of this select, whose grouping sets rightly hand on each row several times. */
  endsAt?: Select;
}

export interface Routes {
  value: Route;
  aggregates: InnerAggregate[];
}

/** Its message says why no probe can be written. */
export class Unprobeable extends Error {}

/** A route with no tags. */
export function blankRoute(query: Query): Route {
  return {
    query,
    tagged: new Map(),
    reads: [],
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
export function inherited(routes: Route[]): Pick<Route, "tables" | "joins" | "picks" | "blindTo"> {
  return {
    tables: [...new Set(routes.flatMap(({ tables }) => tables))],
    joins: [...new Set(routes.flatMap(({ joins }) => joins))],
    picks: routes.some(({ picks }) => picks),
    blindTo: routes.find(({ blindTo }) => blindTo)?.blindTo,
  };
}
