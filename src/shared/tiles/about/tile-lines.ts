import type { Result } from "../../model/query.ts";
import type { Tile } from "../../model/view.ts";
import { capitalised } from "../../words.ts";
import { fieldLabel } from "../fields.ts";
import { memberFormatter } from "../format.ts";
import { positionOf } from "../grids/drilldown.ts";
import { kpiData } from "../kpi/data.ts";
import { spanName } from "../kpi/periods.ts";
import type { PageContext } from "../tile.ts";

/** The members that a drilldown has opened, which filter it beside the page's filters. */
export function pathLines(tile: Tile, page: PageContext): string[] {
  if (tile.type !== "drilldown") return [];
  const { fields, path } = positionOf(tile, page);
  return path.map((member, depth) => {
    const name = memberFormatter(fields[depth], page.view.locale)(member);
    return `${fieldLabel(fields[depth])}: ${name} (opened on this tile)`;
  });
}

/** The bucket that a KPI shows, and what it is compared with. */
export function kpiPeriodLines(tile: Tile, results: Result[], page: PageContext): string[] {
  if (tile.type !== "kpi" || results.length === 0) return [];
  const { period, base } = kpiData(tile, results, page);
  const shown = period && capitalised(spanName(period.whole, page.view));
  return [
    ...(period && tile.period ? [`${shown}: the latest ${period.grain} with records that pass the filters.`] : []),
    ...(base ? [`Compared with ${spanName(base.span, page.view)}, whatever the filters say of that date.`] : []),
  ];
}
