import { html } from "hono/html";
import { humanise } from "../../shared/compile/labels.ts";
import type { Value } from "../../shared/model/query.ts";
import type { DatasetView, ValueKind } from "../../shared/model/view.ts";
import type { RowsResult } from "../../shared/rows/query.ts";
import { EMPTY_MEMBER, NULL_MEMBER } from "../../shared/tiles/format.ts";
import { ariaSort, notes } from "../../shared/tiles/markup.ts";
import type { Html } from "../../shared/tiles/tile.ts";
import type { Subject } from "./subject.ts";

export function dialogFrame(title: string): Html {
  return html`<div><header><h2 id="drill-title">${title}</h2><button type="button" data-step="close" aria-label="Close">×</button></header>
<div class="subject"></div>
<div class="scroll" tabindex="0" role="group" aria-label="Rows"></div>
<footer><p role="status"></p><button type="button" data-step="previous">Previous</button><button type="button" data-step="next">Next</button><button type="button" data-step="csv">Download CSV</button></footer></div>`;
}

export function subjectWords({ conditions, caveats }: Subject): Html {
  return html`${conditions.length > 0 && html`<ul aria-label="Filters">${conditions.map((text) => html`<li>${text}</li>`)}</ul>`}${notes(caveats)}`;
}

function decimalsOf(value: Value): number {
  return /^-?\d+\.(\d+)$/.exec(String(value))?.[1].length ?? 0;
}

/** Every digit, with no unit or grouping, since a number may be an id. Short fractions are padded to line up. */
function cellWriter(kind: ValueKind, values: Value[]): (value: Value) => Html {
  const places = kind === "number" ? Math.max(0, ...values.map(decimalsOf)) : 0;
  const padded = (value: Value): string => {
    const [text, own] = [String(value), decimalsOf(value)];
    return places > 4 || own === places || text.includes("e")
      ? text
      : `${text}${own ? "" : "."}${"0".repeat(places - own)}`;
  };
  return (value) => {
    const isLong = typeof value === "string" && value.length > 40;
    const content =
      value === null
        ? html`<i>${NULL_MEMBER}</i>`
        : value === ""
          ? html`<i>${EMPTY_MEMBER}</i>`
          : places
            ? padded(value)
            : String(value);
    return html`<td${kind === "number" && html` class="number"`}${isLong && html` title="${value}"`}>${content}</td>`;
  };
}

export function rowsTable({ columns, rows }: RowsResult, dataset: DatasetView, sort: string | undefined): Html {
  if (rows.length === 0) return html`<p class="empty">There are no such rows.</p>`;
  const heads = columns.map(({ name, kind }) => {
    const label = dataset.dimensions.find(({ key }) => key === name)?.label ?? humanise(name);
    return html`<th scope="col"${kind === "number" && html` class="number"`}${ariaSort(sort, name)}><button type="button" data-step="sort" data-column="${name}">${label}</button></th>`;
  });
  const cells = columns.map(({ name, kind }) =>
    cellWriter(
      kind,
      rows.map((row) => row[name]),
    ),
  );
  const lines = rows.map((row) => html`<tr>${columns.map(({ name }, column) => cells[column](row[name]))}</tr>`);
  return html`<table><thead><tr>${heads}</tr></thead><tbody>${lines}</tbody></table>`;
}
