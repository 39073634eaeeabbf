import type { Unit, ValueKind } from "../model/view.ts";
import type { UnitSpec } from "../spec/dataset-schema.ts";
import type { Findings } from "./findings.ts";

const KIND_OF_SCALE = { cents: "currency", units: "currency", fraction: "percent", points: "percent" } as const;

/** A missing `kind` follows from the currency or the scale. */
export function compileUnit(spec: UnitSpec, figures: ValueKind | undefined, here: Findings): Unit {
  const { scale, currency, decimals, compact } = spec;
  const kind = spec.kind ?? (currency ? "currency" : scale ? KIND_OF_SCALE[scale] : "number");
  if (figures && figures !== "number") {
    here.refuse("schema", `A unit is for numbers, and this measure gives ${figures} values. Remove it.`);
  }
  const unscaled = scale === "units" && kind !== "percent";
  if (scale && !unscaled && KIND_OF_SCALE[scale] !== kind) {
    here.at("scale").refuse("schema", `The scale ${scale} goes with "kind: ${KIND_OF_SCALE[scale]}", not ${kind}.`);
  }
  if (currency && kind !== "currency") {
    here.at("currency").refuse("schema", `A currency goes with "kind: currency", not ${kind}.`);
  }
  return { kind, scale, currency: currency?.toUpperCase(), decimals, compact };
}
