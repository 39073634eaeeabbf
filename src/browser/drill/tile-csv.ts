import { BYTE_ORDER_MARK, CSV_TYPE, csvField, csvLine } from "../../shared/csv/csv.ts";
import { NO_FIGURE } from "../../shared/tiles/format.ts";
import { saveCsv } from "../save.ts";

const DIGITS = /^-?\d+(\.\d+)?$/;
/** A number travels as a string only where a double would lose digits. */
const DOUBLE_DIGITS = 15;

function fieldOf(cell: HTMLElement): string {
  const written = cell.dataset.value ?? cell.querySelector<HTMLElement>("[data-value]")?.dataset.value;
  if (written === undefined) {
    const text = cell.textContent?.trim() ?? "";
    return text === "" || text === NO_FIGURE ? "" : csvField(text);
  }
  const value = JSON.parse(written);
  return csvField(value, typeof value === "string" && value.length > DOUBLE_DIGITS && DIGITS.test(value));
}

/** A cell that spans rows is repeated in each, and one that spans columns stands in the first. */
function linesOf(table: HTMLTableElement): string[][] {
  const lines: string[][] = Array.from(table.rows, () => []);
  for (const [line, { cells }] of [...table.rows].entries()) {
    let column = 0;
    for (const cell of cells) {
      while (lines[line][column] !== undefined) column++;
      for (const fields of lines.slice(line, line + cell.rowSpan)) {
        for (let across = 0; across < cell.colSpan; across++) fields[column + across] = across ? "" : fieldOf(cell);
      }
    }
  }
  return lines;
}

/** A heading and its text, where the figures are of one period or path, which their own lines don't name. */
function scopeOf(tile: HTMLElement): string[] | undefined {
  const period = tile.querySelector(".period")?.textContent;
  if (period) return ["Period", period];
  const path = Array.from(tile.querySelectorAll(".crumbs li"), (crumb) => crumb.textContent).slice(1);
  return path.length > 0 ? ["Within", path.join(" / ")] : undefined;
}

/** Saves what a tile shows, with each figure's exact value. */
export function saveTile(tile: HTMLElement): void {
  const title = tile.querySelector("h2")?.textContent ?? "";
  const figure = tile.querySelector<HTMLElement>(".figure");
  const table = tile.querySelector("table");
  const lines = table ? linesOf(table) : [[csvField(title)], ...(figure ? [[fieldOf(figure)]] : [])];
  const scope = scopeOf(tile);
  if (scope) for (const [place, line] of lines.entries()) line.push(csvField(scope[place === 0 ? 0 : 1]));
  // Away from the tile, a top 10 would pass for all there is.
  const cut = /Showing the [^.]*\d/.exec(
    Array.from(tile.querySelectorAll(".note"), (note) => note.textContent).join(" "),
  );
  saveCsv(
    new Blob([BYTE_ORDER_MARK, ...lines.map(csvLine)], { type: CSV_TYPE }),
    cut ? `${title}, ${cut[0].toLowerCase()}` : title,
  );
}
