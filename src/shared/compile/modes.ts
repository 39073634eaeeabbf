import type { DatasetSpec } from "../spec/dataset-schema.ts";
import type { Findings } from "./findings.ts";

/** The dataset's line in the report's `mode_choices`. */
export function chooseMode(key: string, { mode, data }: DatasetSpec, connection: string, here: Findings): string {
  const isSample = connection === "self";
  const reason = `${isSample ? "the sample data" : "a warehouse dataset"} is served from Parquet`;
  if (mode !== undefined && mode !== "resolved") {
    here.at("mode").refuse("mode_not_allowed", `The mode ${mode} is not available: ${reason}. Remove "mode".`);
  }
  if (data === "inline") {
    here.at("data").refuse("mode_not_allowed", `Data can't go into the page: ${reason}. Remove "data".`);
  } else if (data === "parquet" && isSample) {
    here
      .at("data")
      .refuse("parquet_not_allowed", 'A dataset on the sample data can\'t say "data: parquet". Remove it.');
  }
  return `${key} -> resolved: ${reason}`;
}
