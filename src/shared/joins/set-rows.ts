/**
 * What a set operation keeps of its branches' tagged rows. They stand in one UNION ALL, whose column `side` has the
 * place of each row's branch, since the operation itself would compare the tags too.
 */
import type { SetOperation } from "../lineage/tree.ts";

export interface Sides extends Pick<SetOperation, "operator" | "all"> {
  count: number;
  side: string;
}

/** The HAVING of a GROUP BY over the values, for an operation that removes duplicates. */
export function keepsGroup({ operator, count, side }: Sides): string {
  if (operator === "union") return "";
  return operator === "except" ? ` having max(${side}) = 0` : ` having count(distinct ${side}) = ${count}`;
}

/** A FROM item and its WHERE, for EXCEPT ALL and INTERSECT ALL. Of equal rows, those that are no repeat stay first. */
export function keptCopies(rows: string, values: string[], tags: string[], { operator, count, side }: Sides): string {
  const equal = values.join(", ");
  const copiesIn = (at: number): string => `count(case when ${side} = ${at} then 1 end) over (partition by ${equal})`;
  const others = Array.from({ length: count - 1 }, (_, at) => copiesIn(at + 1));
  const most =
    operator === "except" ? [copiesIn(0), ...others].join(" - ") : `least(${[copiesIn(0), ...others].join(", ")})`;
  const turns = `select *, row_number() over (partition by ${[...values, ...tags, side].join(", ")} order by ${side}) as islet_turn from ${rows}`;
  const places = `select *, row_number() over (partition by ${equal}, ${side} order by ${["islet_turn", ...tags].join(", ")}) as islet_place,
    ${most} as islet_most from (${turns}) as islet_rows`;
  return `(${places}) as islet_rows where ${side} = 0 and islet_place <= islet_most`;
}
