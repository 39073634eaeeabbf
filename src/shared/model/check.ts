import type { Problem } from "../problems.ts";
import type { PassedCheck } from "./view.ts";

export type Check = MeasureCheck | AgeCheck;

/** One condition. An entry of `checks` with several gives one for each. */
interface Condition {
  /** The entry's place in the dataset's `checks`. */
  index: number;
  /** The key of the measure or dimension. */
  subject: string;
}

export type MeasureCheck = Condition & {
  /** All that decides the measure's value, as text. A change to it is a change of fingerprint, so the check runs again. */
  definition: string;
} & ({ kind: "equals_sql"; sql: string; tolerance: number } | { kind: "min" | "max" | "max_change"; limit: number });

export interface AgeCheck extends Condition {
  kind: "max_age";
  count: number;
  unit: "hour" | "day" | "week" | "month";
}

/** `untested`: there was nothing to compare with, so the check neither stops the data nor vouches for it. */
export type Verdict = "passed" | "untested" | { failed: string };

export interface CheckResults {
  problems: Problem[];
  passed: PassedCheck[];
}

export function checkPath(dataset: string, { index, kind }: Check): string {
  return `/datasets/${dataset}/checks/${index}/${kind}`;
}
