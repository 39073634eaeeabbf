/** Finds the rows behind an inner aggregate whose groups reach the result, working back from it a grouping at a time. */
import { tagColumn, tagColumns } from "../model/join-plan.ts";
import type { Dialect } from "../sources/dialect.ts";
import { type InnerAggregate, RESTART_MARK, type Route, type Stage } from "./route.ts";
import type { Tagger } from "./tagger.ts";

/** Selects their tags. `adds` says whether the measure minds a value that arrives twice. */
export function reachingRows(tagger: Tagger, { stages, onward }: InnerAggregate, adds: boolean): string {
  const { dialect, statement } = tagger;
  const last = stages.at(-1)?.select;
  const keepsAll = last === statement.tree && !last.having && !last.qualify && !last.limited && !last.distinct;
  let reached: string | undefined;
  if (onward && !(keepsAll && onward.namesGroups)) {
    reached = unlisted(
      `select ${tagColumns(onward.width).join(", ")} from ${tagger.result(onward)}`,
      onward,
      adds,
      dialect,
    );
  }
  for (const stage of [...stages].reverse()) {
    reached = unlisted(rowsIn(tagger, stage, reached), stage.rows, !!stage.call, dialect);
  }
  return reached as string;
}

/** The tags of the rows in the groups that `reached` names, or else in all that pass HAVING. */
function rowsIn(tagger: Tagger, { select, rows, call, window }: Stage, reached: string | undefined): string {
  const condition = call && tagger.readBy(select, call, rows.picks);
  if (!reached && !select.having) return tagger.input(rows, select, condition);
  const { keys, flags, sql } = tagger.groups(select, window);
  const tags = tagColumns(rows.width);
  const name = tagColumn(0);
  const where = reached ? ` where ${name} in (select ${name} from (${reached}) as islet_rows)` : "";
  const groups = `(${sql}) as islet_groups${where}`;
  const input = `(${tagger.input(rows, select, condition, keys, window)}) as islet_rows`;
  if (flags.length === 0) return matched(tags, keys, input, groups);

  // A row is tried once for each grouping set, and counts once however many of its groups arrive.
  const numbered = `(select ${[...tags, ...keys].join(", ")},
    row_number() over (order by ${[...tags, ...keys].join(", ")}) as islet_row from ${input}) as islet_rows`;
  const sets = `(select distinct ${flags.join(", ")} from ${groups}) as islet_sets`;
  const shown = keys.map((key, at) => `case when ${flags[at]} = 0 then ${key} end`);
  const copies = matched([...tags, "islet_row"], [...shown, ...flags], `${numbered} cross join ${sets}`, groups);
  return `select ${tags.join(", ")} from (${copies}) as islet_rows group by ${tags.join(", ")}, islet_row`;
}

/** A window matches rows with their groups as GROUP BY does, NULL keys and collations included, which `=` would not. */
function matched(columns: string[], keys: string[], rows: string, groups: string): string {
  const names = keys.map((_, at) => `islet_match_${at}`);
  const list = columns.join(", ");
  const both = `select ${[list, ...keys.map((key, at) => `${key} as ${names[at]}`)].join(", ")}, 0 as islet_mark from ${rows}
    union all select ${[...columns.map(() => "null"), ...keys].join(", ")}, 1 from ${groups}`;
  const group = keys.length > 0 ? `partition by ${names.join(", ")}` : "";
  const marked = `select ${list}, max(islet_mark) over (${group}) as islet_reaches from (${both}) as islet_rows`;
  return `select ${list} from (${marked}) as islet_rows where islet_reaches = 1`;
}

/** A row for each entry, where a route's tags are lists. A list that arrives twice counts twice only if it is added. */
function unlisted(sql: string, { listed }: Route, isAdded: boolean, { lists, concat, rowName }: Dialect): string {
  if (!listed) return sql;
  const list = tagColumn(0);
  let rows = `(select ${isAdded ? "" : "distinct "}${list} from (${sql}) as islet_rows) as islet_rows`;
  if (listed.restart) {
    rows = `(select replace(${list}, ${RESTART_MARK}, ${concat([rowName([list]), "'.'"])}) as ${list} from ${rows}) as islet_rows`;
  }
  const tags = tagColumns(listed.width).map(
    (tag, slot) => `nullif(${listed.width > 1 ? lists.part("islet_piece", slot) : "islet_piece"}, '') as ${tag}`,
  );
  return `select ${tags.join(", ")} from (${lists.spread(rows, list)}) as islet_rows`;
}
