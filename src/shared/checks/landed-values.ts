import type { Value } from "../model/query.ts";
import { utf8 } from "../parquet/page.ts";
import { Refusal } from "../problems.ts";
import type { Files, Sink } from "../snapshot/store.ts";

/** In a snapshot that has checks. The manifest doesn't list it, so it goes into no page or exported file. */
const CHECK_VALUES_FILE = "checks.json";

/** A checked measure's value, which the next refresh's `max_change` starts from. */
export interface LandedValue {
  dataset: string;
  measure: string;
  definition: string;
  value: Value;
}

export async function readLandedValues(files: Files): Promise<LandedValue[]> {
  try {
    return JSON.parse(utf8.decode(await files.read(CHECK_VALUES_FILE)));
  } catch (error) {
    if (error instanceof Refusal && error.status === 410) return [];
    throw error;
  }
}

export function writeLandedValues(sink: Sink, values: LandedValue[]): Promise<void> {
  return sink.put(CHECK_VALUES_FILE, new TextEncoder().encode(JSON.stringify(values)));
}
