import type { KpiTile } from "../../model/grid-view.ts";
import type { TileSpecOf } from "../../spec/tile-schema.ts";
import { quote } from "../../suggest.ts";
import type { Findings } from "../findings.ts";
import { findDimension, findMeasure, findNumber, type Scope } from "../scope.ts";
import { dataTile } from "./parts.ts";

function findPeriod(name: string, scope: Scope, here: Findings): string {
  const period = findDimension(scope, name, here);
  if (period?.kind && period.kind !== "date") {
    here.refuse("reference", `A period is a date, and ${quote(period.key)} is not. Give it "type: date".`);
  }
  return period?.name ?? name;
}

function findRange(scope: Scope, here: Findings): string | undefined {
  const dates = [...scope.dimensions].filter(([, { kind }]) => kind === "date").map(([key]) => key);
  if (dates.length === 1) return dates[0];
  const cause = `"compare" needs one date to go by, and the dataset ${quote(scope.key)} has ${dates.length || "none"}.`;
  const advice = dates.length > 0 ? `Add "period: ${dates[0]}:month".` : 'Declare a dimension with "type: date".';
  return here.refuse("reference", `${cause} ${advice}`);
}

export function compileKpi(spec: TileSpecOf<"kpi">, scope: Scope, _scopes: Scope[], here: Findings): KpiTile {
  const { measure, period, compare } = spec;
  if (compare) findNumber(scope, measure, "A comparison", here.at("measure"));
  else findMeasure(scope, measure, here.at("measure"));
  return {
    type: "kpi",
    ...dataTile(spec, scope, 3),
    measure,
    period: period === undefined ? undefined : findPeriod(period, scope, here.at("period")),
    compare,
    range: compare && period === undefined ? findRange(scope, here.at("compare")) : undefined,
  };
}
