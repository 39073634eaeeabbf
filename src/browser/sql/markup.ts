import { html } from "hono/html";
import { scrollingTable } from "../../shared/tiles/markup.ts";
import type { Html } from "../../shared/tiles/tile.ts";
import { counted, inFigures } from "../../shared/words.ts";
import { type Column, type Grid, MAX_CELL_LENGTH, MAX_COLUMNS, MAX_ROWS } from "./database.ts";

const NUMBER_TYPE = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))$/;

export function form(sql: string): Html {
  return html`<p class="note">DuckDB runs your query in this browser, over all the records in this page. The filters above do not apply.</p>
<div class="tables"></div><div class="caveats"></div>
<textarea aria-label="SQL" rows="4" spellcheck="false" autocapitalize="off" autocomplete="off">${sql}</textarea>
<div class="run"><button type="button" data-action="run" title="Ctrl+Enter">Run</button><button type="button" data-action="stop" hidden>Stop</button><p class="note" role="status"></p></div>
<div class="outcome"></div>`;
}

export function tableList(tables: Map<string, Column[]>): Html {
  return html`${[...tables].map(
    ([table, columns]) =>
      html`<p><code><b>${table}</b> (${columns.map(({ name, type }) => `${name} ${type.toLowerCase()}`).join(", ")})</code></p>`,
  )}`;
}

export function standInNote(columns: string[]): Html {
  return html`${columns.length > 0 && html`<p class="note">Stand-in numbers take the place of the real values in <code>${columns.join(", ")}</code>. They are good for counting, but not for looking up or joining.</p>`}`;
}

function cellText(text: string | null): Html | string {
  if (text === null) return html`<i>NULL</i>`;
  return text.length > MAX_CELL_LENGTH ? html`${text.slice(0, MAX_CELL_LENGTH)}<i>… (cut)</i>` : text;
}

export function resultTable({ columns, rows }: Grid): Html {
  const shown = columns.slice(0, MAX_COLUMNS);
  const aligned = shown.map(({ type }) => NUMBER_TYPE.test(type) && html` class="number"`);
  const head = shown.map(({ name }, place) => html`<th scope="col"${aligned[place]}>${name}</th>`);
  const lines = rows
    .slice(0, MAX_ROWS)
    .map((row) => html`<tr>${row.map((text, place) => html`<td${aligned[place]}>${cellText(text)}</td>`)}</tr>`);
  return scrollingTable("Result", html`${head}`, html`${lines}`);
}

export function resultNote({ columns, rows }: Grid): string {
  const count =
    rows.length > MAX_ROWS
      ? `Showing the first ${inFigures(MAX_ROWS)} rows; there are more.`
      : `${counted(rows.length, "row")}.`;
  return columns.length > MAX_COLUMNS
    ? `${count} Showing the first ${MAX_COLUMNS} of ${columns.length} columns.`
    : count;
}

/** DuckDB ends a message by quoting the statement, which is the one wrapped around the reader's. */
export function errorBox(error: unknown): Html {
  const message = error instanceof Error ? error.message : String(error);
  return html`<p class="error" role="alert">${message.replace(/\s*\nLINE \d+:[\s\S]*$/, "")}</p>`;
}
