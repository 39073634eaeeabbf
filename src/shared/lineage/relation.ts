import type { Cte, Query, RowSource, Select } from "./tree.ts";

/** One use of a table, CTE, derived table or function in a FROM clause. */
export interface Relation {
  item: RowSource;
  /** Whose FROM it stands in. */
  select: Select;
  /** Its alias, or else its own name. A derived table may have none. */
  name: string;
  /** What a CTE or a derived table reads. */
  query?: Query;
  cte?: Cte;
  /** As the select sees them, after any alias list. */
  columns: string[];
}

export interface ColumnSource {
  relation: Relation;
  /** In `relation.columns`, and in the outputs of its query. -1 for a system column, or a function's unlisted one. */
  index: number;
  name: string;
}
