import type { Aggregate, DimensionView, Stock, View } from "../model/view.ts";
import type { MeasureSpec } from "../spec/dataset-schema.ts";
import type { Spec } from "../spec/schema.ts";
import { quote, suggest } from "../suggest.ts";
import { namesOneMember } from "./conditions.ts";
import type { Findings } from "./findings.ts";
import { type Expression, parseFormula } from "./formula-parser.ts";
import { shownBy } from "./shown.ts";

/** Over several periods these grow with the periods. An average or an extreme of a level is still a level. */
const ACCUMULATING: (Aggregate | undefined)[] = ["sum", "count", "count_distinct"];

function datesOf(dimensions: DimensionView[]): string[] {
  return dimensions.filter(({ kind }) => kind === "date").map(({ key }) => key);
}

function noPeriod(key: string, dates: string[]): string {
  const cause = dates.length === 0 ? "has no date dimension" : `has several dates (${dates.join(", ")})`;
  return (
    `The dataset ${cause}, so the stock ${quote(key)} has no period to read, and shows "-" wherever it would be ` +
    'rolled up. Name the dimension with "period". If each thing is in the rows only once, say "over_time: sum".'
  );
}

/** What a measure reads of time, if it is a level. `here` is the measure. */
export function stockOf(
  key: string,
  spec: MeasureSpec,
  dimensions: { view: DimensionView }[],
  here: Findings,
): Stock | undefined {
  if (!spec.stock) {
    for (const setting of (["period", "over_time"] as const).filter((each) => spec[each] !== undefined)) {
      here.at(setting).refuse("schema", `"${setting}" goes with "stock: true". Add that, or remove "${setting}".`);
    }
    return undefined;
  }

  const keys = dimensions.map(({ view }) => view.key);
  if (spec.period !== undefined && !keys.includes(spec.period)) {
    const cause = `"period" names a dimension, with no grain, and there is no ${quote(spec.period)}.`;
    return here.at("period").refuse("reference", `${cause} ${suggest(spec.period, keys)}`);
  }
  const dates = datesOf(dimensions.map(({ view }) => view));
  const period = spec.period ?? (dates.length === 1 ? dates[0] : undefined);
  const { over_time: reads = "last" } = spec;
  const level = `${quote(key)} is a stock: a level at one moment, which a sum over periods would count once for each.`;

  if (reads === "sum") {
    here.advise("stock", `${level} With "over_time: sum" it reads all periods together, so show it by period.`);
    return undefined;
  }
  if (period === undefined) {
    here.advise("stock", `${level} It is never added over periods.`);
    here.warn("stock_period", noPeriod(key, dates));
    return { reads };
  }
  const end = reads === "last" ? "latest" : "earliest";
  here.advise("stock", `${level} Each figure reads only the ${end} ${quote(period)} that it covers.`);
  return spec.period === undefined ? { reads, period, assumed: true } : { reads, period };
}

function namesIn(expression: Expression): string[] {
  if (expression.op === "measure") return [expression.key];
  return expression.op === "number" ? [] : [...namesIn(expression.left), ...namesIn(expression.right)];
}

/** The measures behind those shown, each with whether some `scope: all` lifts the grouping from it. */
function partsOf(shown: string[], specs: Map<string, MeasureSpec>): Map<string, boolean> {
  const parts = new Map<string, boolean>();
  function visit(key: string, ungrouped: boolean): void {
    if (parts.get(key) === true || parts.get(key) === ungrouped) return;
    parts.set(key, ungrouped);
    const { ratio, formula } = specs.get(key) ?? {};
    for (const side of ["num", "den"] as const) {
      if (ratio) visit(ratio[side], ungrouped || ratio[`${side}_scope`] === "all");
    }
    const expression = formula === undefined ? undefined : parseFormula(formula);
    if (expression && !("error" in expression)) for (const name of namesIn(expression)) visit(name, ungrouped);
  }
  for (const key of shown) visit(key, false);
  return parts;
}

/** The dimensions that may be the stock's time, and of which one figure covers several members. */
function periodsAdded({ period, where = {} }: MeasureSpec, dimensions: DimensionView[], by: string[]): string[] {
  const dates = datesOf(dimensions);
  const candidates = period ? [period] : dates.length > 0 ? dates : dimensions.map(({ key }) => key);
  const pinned = Object.entries(where)
    .filter(([, filter]) => namesOneMember(filter))
    .map(([name]) => name);
  return candidates.filter((key) => !by.includes(key) && !pinned.includes(key));
}

/** Warns of each tile that shows a stock added over several periods. `findings` is the top of the spec. */
export function checkStockUse(spec: Spec, view: View, findings: Findings): void {
  for (const [index, tile] of view.tiles.entries()) {
    const shown = shownBy(tile, view);
    const dataset = view.datasets.find(({ key }) => key === shown?.dataset);
    if (!shown || !dataset) continue;
    const specs = new Map(Object.entries(spec.datasets[dataset.key].measures));
    for (const [key, ungrouped] of partsOf(shown.measures, specs)) {
      const measure = specs.get(key);
      if (!measure?.stock || measure.over_time !== "sum" || !ACCUMULATING.includes(measure.agg)) continue;
      const added = periodsAdded(measure, dataset.dimensions, ungrouped ? [] : shown.by).map(quote);
      if (added.length === 0) continue;
      const figure = tile.type === "table" ? "This table's total" : "This tile";
      const message =
        `${figure} adds the stock ${quote(key)} over several values of ${added.join(" and ")}, so whatever lasts ` +
        'is counted once for each period. Remove "over_time: sum" to read the latest period, or chart it by period.';
      findings.at("tiles", index).warn("stock_summed", message);
    }
  }
}
