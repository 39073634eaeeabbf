import { splitGrain } from "../model/calendar.ts";
import { GRAINS, type Grain } from "../model/query.ts";
import type { AggregateTerm, ValueKind, Weekday } from "../model/view.ts";
import { quote, suggest } from "../suggest.ts";
import type { Findings } from "./findings.ts";

/** A kind is undefined where its column was not found, and then nothing is checked against it. */
export interface Declared {
  label: string;
  kind: ValueKind | undefined;
  /** Of a measure that is one aggregate. */
  term?: AggregateTerm;
}

/** The names that one dataset declares. */
export interface Scope {
  key: string;
  weekStart: Weekday;
  dimensions: Map<string, Declared>;
  measures: Map<string, Declared>;
}

/** A dimension as something names it. */
export interface DimensionUse extends Declared {
  /** With its grain; `day:day` is `day`. */
  name: string;
  key: string;
  grain: Grain;
  weekStart: Weekday;
}

function undeclared(scope: Scope, noun: "dimension" | "measure", key: string): string {
  const [wanted, others, otherNoun] =
    noun === "measure"
      ? [scope.measures, scope.dimensions, "dimension"]
      : [scope.dimensions, scope.measures, "measure"];
  const cause = others.has(key)
    ? `${quote(key)} is a ${otherNoun}, and a ${noun} goes here.`
    : `The dataset ${quote(scope.key)} has no ${noun} ${quote(key)}.`;
  return `${cause} ${suggest(key, wanted.keys())}`;
}

export function findMeasure(scope: Scope, key: string, here: Findings): Declared | undefined {
  return scope.measures.get(key) ?? here.refuse("reference", undeclared(scope, "measure", key));
}

/** `user` says what needs the number, such as "A chart". */
export function findNumber(scope: Scope, key: string, user: string, here: Findings): Declared | undefined {
  const measure = findMeasure(scope, key, here);
  if (!measure?.kind || measure.kind === "number") return measure;
  return here.refuse("reference", `${user} needs numbers, and ${quote(key)} gives ${measure.kind} values.`);
}

export function findDimension(scope: Scope, name: string, here: Findings): DimensionUse | undefined {
  const { key, grain: written } = splitGrain(name);
  const dimension = scope.dimensions.get(key);
  if (!dimension) return here.refuse("reference", undeclared(scope, "dimension", key));
  const grain = GRAINS.find((known) => known === (written ?? "day"));
  if (!grain)
    return here.refuse("reference", `${quote(`${written}`)} is not a grain. ${suggest(`${written}`, GRAINS)}`);
  if (written !== undefined && dimension.kind && dimension.kind !== "date") {
    return here.refuse("reference", `Only a date has grains. Write ${quote(key)} alone, or give it "type: date".`);
  }
  return { ...dimension, name: grain === "day" ? key : name, key, grain, weekStart: scope.weekStart };
}

export function findDataset<Dataset extends { key: string }>(
  datasets: Dataset[],
  key: string,
  here: Findings,
): Dataset | undefined {
  const keys = datasets.map((dataset) => dataset.key);
  return (
    datasets[keys.indexOf(key)] ?? here.refuse("reference", `There is no dataset ${quote(key)}. ${suggest(key, keys)}`)
  );
}
