import { type Filter, GRAINS, type Grain } from "../../model/query.ts";
import type { FilterTile, RelativeWindow } from "../../model/view.ts";
import type { TileSpecOf } from "../../spec/tile-schema.ts";
import { quote } from "../../suggest.ts";
import { toBucket, toFilter } from "../conditions.ts";
import type { Findings } from "../findings.ts";
import { type DimensionUse, findDimension, type Scope } from "../scope.ts";
import { clashingDataset } from "./parts.ts";

type FilterSpec = TileSpecOf<"filter">;

/** The units that are made of whole buckets of each grain. */
const WINDOW_UNITS: Record<Grain, readonly Grain[]> = {
  day: GRAINS,
  week: ["week"],
  month: ["month", "quarter", "year"],
  quarter: ["quarter", "year"],
  year: ["year"],
};

function toWindow(text: string, { grain }: DimensionUse, here: Findings): RelativeWindow | undefined {
  const [, count, written] = /^last +([1-9]\d{0,3}) +([a-z]+?)s?$/.exec(text.toLowerCase()) ?? [];
  const unit = WINDOW_UNITS[grain].find((known) => known === written);
  if (unit && (unit === "day" || Number(count) < 1000)) return { last: Number(count), unit };
  const units = WINDOW_UNITS[grain].map((known) => `${known}s`).join("|");
  const counts = grain === "day" ? "999 (9999 for days)" : "999";
  return here.refuse("schema", `Write ${quote(text)} as "last N ${units}", with N from 1 to ${counts}.`);
}

function toDefault(spec: FilterSpec, dimension: DimensionUse, here: Findings): Filter | RelativeWindow | undefined {
  const written = spec.default;
  if (written === undefined) return undefined;
  if (written === null) return here.refuse("schema", "The default is empty. Remove it, or write [null] for NULL.");
  if (typeof written === "string" && /^last\b/i.test(written) && dimension.kind !== "text") {
    if (dimension.kind === "date") return toWindow(written, dimension, here);
    return dimension.kind && here.refuse("schema", `A window needs dates, and ${quote(dimension.key)} has none.`);
  }
  if (typeof written === "object" && !Array.isArray(written)) return toFilter(written, dimension, here);
  const members = [written].flat().map((value, index) => {
    return toBucket(value, dimension, Array.isArray(written) ? here.at(index) : here);
  });
  return { in: members.filter((member) => member !== undefined) };
}

/** A default that is a range makes a range control, unless the tile asks for another. */
function toSelect(spec: FilterSpec, choice: FilterTile["default"], here: Findings): FilterTile["select"] {
  const members = choice && "in" in choice ? choice.in : undefined;
  const isRange = choice !== undefined && members === undefined;
  const select = spec.multi ? "multi" : (spec.range ?? isRange) ? "range" : "single";
  if (choice && isRange !== (select === "range")) {
    const remedy = isRange ? 'A range as the default needs "range: true".' : "Write the default as {from, to}.";
    here.refuse("schema", `The default doesn't fit a ${select} filter. ${remedy}`);
  } else if (select === "single" && members && members.length > 1) {
    here.refuse("schema", 'Several members as the default need "multi: true".');
  }
  return select;
}

export function compileFilter(spec: FilterSpec, scope: Scope, scopes: Scope[], here: Findings): FilterTile | undefined {
  const dimension = findDimension(scope, spec.dimension, here.at("dimension"));
  if (!dimension) return undefined;
  const clash = clashingDataset(dimension, scopes);
  if (clash) here.at("dimension").refuse("reference", clash);
  const choice = toDefault(spec, dimension, here.at("default"));
  const select = toSelect(spec, choice, here.at("default"));
  if (select === "range" && (dimension.kind === "text" || dimension.kind === "boolean")) {
    const cause = `A range needs dates or numbers, and ${quote(dimension.key)} has ${dimension.kind} members.`;
    here.at(spec.range ? "range" : "default").refuse("schema", `${cause} Use "multi", or give it "type: date".`);
  }
  return {
    type: "filter",
    w: spec.w ?? 3,
    dataset: scope.key,
    dimension: dimension.name,
    label: spec.label ?? spec.title ?? dimension.label,
    select,
    default: choice,
  };
}
