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

/** A window matches rows with their groups as GROUP BY does, NULL keys and collations included, which `=` would not. */
function rowsIn(tagger: Tagger, { select, rows, call }: Stage, reached: string | undefined): string {
  const condition = call && tagger.readBy(select, call, rows.picks);
  if (!reached) return tagger.input(rows, select, condition);
  const { keys, sql: groups } = tagger.groups(select);
  const tags = tagColumns(rows.width);
  const name = tagColumn(0);
  const both = `select ${[...tags, ...keys].join(", ")}, 0 as islet_mark
    from (${tagger.input(rows, select, condition, keys)}) as islet_rows
    union all select ${[...tags.map(() => "null"), ...keys].join(", ")}, 1
    from (${groups}) as islet_groups where ${name} in (select ${name} from (${reached}) as islet_rows)`;
  const group = keys.length > 0 ? `partition by ${keys.join(", ")}` : "";
  const marked = `select ${tags.join(", ")}, max(islet_mark) over (${group}) as islet_reaches from (${both}) as islet_rows`;
  return `select ${tags.join(", ")} from (${marked}) as islet_rows where islet_reaches = 1`;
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
