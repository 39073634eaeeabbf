import { html } from "hono/html";
import { addBuckets } from "../../model/calendar.ts";
import type { KpiTile } from "../../model/grid-view.ts";
import type { Result } from "../../model/query.ts";
import type { View } from "../../model/view.ts";
import { capitalised } from "../../words.ts";
import { aboutButton } from "../about/button.ts";
import { bucketOf, DayFilter, sameSpan } from "../days.ts";
import { drillAttributes } from "../drill-markup.ts";
import { fieldOf, measureOf } from "../fields.ts";
import { figureFormatter } from "../format.ts";
import { dataValue, exactTitle } from "../markup.ts";
import { figureFinder } from "../results.ts";
import type { Html, PageContext, TileKind } from "../tile.ts";
import { changeLine } from "./change.ts";
import { type KpiPeriod, kpiData, kpiFollowUp } from "./data.ts";
import { dayName, spanName } from "./periods.ts";
import { kpiQueries, TREND_LENGTH } from "./queries.ts";
import { sparkline } from "./sparkline.ts";

/** Why the figure covers less than its period's name says, if it does. */
function shortfall({ whole, part, over, dataEnds }: KpiPeriod, view: View): string | undefined {
  if (!part) return "Incomplete: filtered to some days";
  if (!sameSpan(part, whole)) return `Incomplete: ${spanName(part, view)}`;
  if (!over) return "Incomplete";
  return dataEnds && `Data ends ${dayName(dataEnds, view)}`;
}

function periodLine(period: KpiPeriod | undefined, view: View): Html {
  if (!period) return html`<p class="period">No dated records match the filters.</p>`;
  const mark = shortfall(period, view);
  return html`<p class="period">${capitalised(spanName(period.whole, view))}${mark && html` <mark>${mark}</mark>`}</p>`;
}

/** An earlier bucket that the filters cut is a gap, since it would read as a dip. */
function trend(tile: KpiTile, name: string, period: KpiPeriod, result: Result, page: PageContext): Html | undefined {
  const { view } = page;
  const measure = measureOf(view, tile.measure, tile.dataset);
  if (measure.kind !== "number") return undefined;
  const field = fieldOf(view, name, tile.dataset);
  const { grain, whole, stored } = period;
  const first = String(result.rows.findLast((row) => row[field.key] !== null)?.[field.key]);
  const buckets = Array.from({ length: TREND_LENGTH[grain] }, (_, back) => addBuckets(whole.from, grain, -back))
    .filter((start) => start >= first)
    .map((start) => bucketOf(start, grain, view))
    .reverse();
  const [figure, filter] = [figureFinder(result, [field], measure), new DayFilter(field.key, page)];
  const values = buckets.map((bucket) => {
    const passes =
      bucket.from === whole.from || filter.passesAll(stored === grain ? { ...bucket, to: bucket.from } : bucket);
    const value = passes ? figure(bucket.from) : null;
    return value === null ? null : Number(value);
  });
  const start = Math.max(
    0,
    values.findIndex((value) => value !== null),
  );
  const label = `${measure.label} by ${grain}, ${spanName(buckets[start], view)} to ${spanName(whole, view)}`;
  return sparkline(values.slice(start), label, shortfall(period, view) !== undefined);
}

export const kpi: TileKind<KpiTile> = {
  title: (tile, view) => tile.title ?? measureOf(view, tile.measure, tile.dataset).label,
  actions: aboutButton(),
  queries: kpiQueries,
  followUp: kpiFollowUp,

  body(tile, results, page) {
    const { view } = page;
    const data = kpiData(tile, results, page);
    const { period } = data;
    const figure = figureFormatter(measureOf(view, tile.measure, tile.dataset), view.locale)(data.value);
    const members = tile.period === undefined ? {} : period && { [tile.period]: period.whole.from };
    // The style sheet shrinks a long figure to fit, by its length.
    return html`<p class="figure" style="--length:${figure.text.length}"${exactTitle(figure)}${dataValue(data.value)}${members && drillAttributes(tile, members)}>${figure.text}</p>${[
      (period || tile.period) && periodLine(period, view),
      changeLine(tile, data, view),
      period && tile.period && trend(tile, tile.period, period, results[0], page),
    ]}`;
  },
};
