import { html } from "hono/html";
import type { DrilldownTile } from "../../model/grid-view.ts";
import { memberText } from "../../model/members.ts";
import type { Query, Value } from "../../model/query.ts";
import type { View } from "../../model/view.ts";
import { aboutButton } from "../about/button.ts";
import { drillAttributes, type Members } from "../drill-markup.ts";
import { type Field, fieldLabel, fieldOf, measureOf } from "../fields.ts";
import { figureFormatter, memberFormatter, OTHER } from "../format.ts";
import { cutNote, figureCell, memberCell, NO_RECORDS, notes, scrollingTable } from "../markup.ts";
import { narrowedTo } from "../query-filters.ts";
import { noRanking, unrankedNote } from "../ranking.ts";
import { figureFinder, isCut } from "../results.ts";
import type { Html, PageContext, TileKind } from "../tile.ts";
import { stateOf } from "../tile-state.ts";
import { axisOf, axisSort, GAPPED } from "./axis.ts";
import { memberLabeller, stateButton } from "./markup.ts";

const DEFAULT_LIMIT = 100;

/** Where the reader stands. */
interface Position {
  fields: Field[];
  /** The member that was opened at each level above. */
  path: Value[];
  level: Field;
  /** Dates stand in the calendar's order, unless `top_n` ranks them. */
  byDate: boolean;
}

function fits(member: unknown, { kind }: Field): boolean {
  return member === null || (typeof member !== "object" && memberText(member as Value, kind) !== undefined);
}

/** Follows the path in the URL as far as it fits the levels. */
export function positionOf(tile: DrilldownTile, page: PageContext): Position {
  const fields = tile.levels.map((name) => fieldOf(page.view, name, tile.dataset));
  const state = stateOf(tile, page);
  const steps = Array.isArray(state) ? state.slice(0, fields.length - 1) : [];
  const misfit = steps.findIndex((member, depth) => !fits(member, fields[depth]));
  const path = misfit < 0 ? steps : steps.slice(0, misfit);
  const level = fields[path.length];
  return { fields, path, level, byDate: level.kind === "date" && tile.topN === undefined };
}

function title(tile: DrilldownTile, view: View): string {
  const levels = tile.levels.map((name) => fieldLabel(fieldOf(view, name, tile.dataset)));
  return tile.title ?? `${measureOf(view, tile.measure, tile.dataset).label} by ${levels.join(", ")}`;
}

function queries(tile: DrilldownTile, page: PageContext): Query[] {
  const { dataset, measure, topN: limit = DEFAULT_LIMIT, other } = tile;
  const { fields, path, level, byDate } = positionOf(tile, page);
  const opened = path.map((member, depth) => ({ field: fields[depth], members: [member] }));
  const total = { dataset, measures: [measure], filters: narrowedTo(opened, page) };
  const sort = byDate ? axisSort(level) : `${measure}:desc`;
  return [{ ...total, by: [level.name], sort, limit, other }, ...(tile.total ? [total] : [])];
}

function membersOf(path: Value[], fields: Field[]): Members {
  return Object.fromEntries(path.map((member, depth) => [fields[depth].name, member]));
}

function breadcrumb(tile: DrilldownTile, { fields, path }: Position, view: View): Html | false {
  const labels = ["All", ...path.map((member, depth) => memberFormatter(fields[depth], view.locale)(member))];
  const crumbs = labels.map((label, depth) =>
    depth === path.length
      ? html`<li aria-current="location">${label}</li>`
      : html`<li>${stateButton(depth > 0 ? path.slice(0, depth) : null, label)}</li>`,
  );
  return (
    fields.length > 1 &&
    html`<ol class="crumbs" data-path="${JSON.stringify(membersOf(path, fields))}" aria-label="Path in ${title(tile, view)}">${crumbs}</ol>`
  );
}

/** Bars start at zero, which lies inside the track if some figures are negative. */
function barsOf(values: Value[]): (value: Value) => Html | undefined {
  const numbers = values.map(Number).filter(Number.isFinite);
  const [least, greatest] = [Math.min(0, ...numbers), Math.max(0, ...numbers)];
  const place = (number: number): string => `${((100 * (number - least)) / (greatest - least)).toFixed(1)}%`;
  return (value) => {
    const number = Number(value);
    if (!number) return undefined;
    return html`<i class="length${number < 0 && " below"}" style="--from:${place(Math.min(number, 0))};--to:${place(Math.max(number, 0))}"></i>`;
  };
}

export const drilldown: TileKind<DrilldownTile> = {
  title,
  actions: aboutButton(),
  queries,

  body(tile, [result, total], page) {
    const { view } = page;
    const position = positionOf(tile, page);
    const { fields, path, level, byDate } = position;
    const crumbs = breadcrumb(tile, position, view);
    const measure = measureOf(view, tile.measure, tile.dataset);
    if (result.rows.length === 0) return html`${crumbs}${NO_RECORDS}`;
    if (result.unranked && isCut(result)) return html`${crumbs}${noRanking(measure.label)}`;

    const ranked = { members: result.rows.map((row) => row[level.key]), gapped: false };
    const { members, gapped } = byDate ? axisOf(result.rows, level, page) : ranked;
    const figure = figureFinder(result, [level], measure);
    const format = figureFormatter(measure, view.locale);
    const bar = measure.kind === "number" ? barsOf(members.map((member) => figure(member))) : undefined;
    const name = memberFormatter(level, view.locale);
    const opens = (member: Value): Html => stateButton([...path, member], name(member));
    const label = level === fields.at(-1) ? memberLabeller(tile, level, page) : opens;
    const drill = (steps: Value[]): Html | undefined => drillAttributes(tile, membersOf(steps, fields));

    const line = (member: Value): Html =>
      html`<tr>${memberCell(member, html`${label(member)}${bar?.(figure(member))}`)}${figureCell(format(figure(member)), drill([...path, member]))}</tr>`;
    const summary = (heading: string, row: Record<string, Value>, attributes?: Html): Html =>
      html`<tr class="summary"><th scope="row">${heading}</th>${figureCell(format(row[measure.key] ?? null), attributes)}</tr>`;

    const cut = cutNote(result, byDate ? "latest" : "top", view.locale);
    return html`${crumbs}${scrollingTable(
      title(tile, view),
      html`<th scope="col">${fieldLabel(level)}</th><th scope="col" class="number">${measure.label}</th>`,
      html`${members.map(line)}${result.other && summary(OTHER, result.other)}`,
      total?.rows[0] && summary("Total", total.rows[0], drill(path)),
    )}${notes([
      cut && `${cut}.${total ? " The total covers them all." : ""}`,
      result.unranked && unrankedNote(measure.label),
      gapped && GAPPED,
    ])}`;
  },
};
