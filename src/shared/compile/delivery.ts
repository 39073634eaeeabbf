import { MAX_PARQUET_DATASETS } from "../island/ceilings.ts";
import type { DatasetSpec } from "../spec/dataset-schema.ts";
import type { Findings } from "./findings.ts";

/** How a connection's data reaches readers. The sample's is in the file too, but can't be offloaded. */
export type Delivery = "sample" | "in-file" | "served";

const IN_FILE_CONNECTION = 'add a connection with "delivery: in-file"';

/** Refuses each `mode` and `data` that the connection doesn't allow. */
export function checkDelivery(datasets: Record<string, DatasetSpec>, delivery: Delivery, atDatasets: Findings): void {
  for (const [key, dataset] of Object.entries(datasets)) {
    if (delivery === "served") checkServed(dataset, atDatasets.at(key));
    else checkInFile(dataset, delivery, atDatasets.at(key));
  }
  const offloaded = Object.keys(datasets).filter((key) => datasets[key].data === "parquet");
  if (delivery !== "in-file" || offloaded.length <= MAX_PARQUET_DATASETS) return;
  const cause = `${offloaded.length} datasets say "data: parquet" (${offloaded.join(", ")}), over the limit of ${MAX_PARQUET_DATASETS}.`;
  const remedy = "Keep the smallest in the file, merge some, or use a served connection.";
  atDatasets.at(offloaded[MAX_PARQUET_DATASETS], "data").refuse("parquet_datasets", `${cause} ${remedy}`);
}

function checkServed({ mode, data }: DatasetSpec, here: Findings): void {
  const cause = "this connection's data is served from Parquet";
  if (mode !== undefined && mode !== "resolved") {
    const message = `The mode ${mode} puts data in the file, and ${cause}. Remove "mode", or ${IN_FILE_CONNECTION}.`;
    here.at("mode").refuse("mode_not_allowed", message);
  }
  if (data === "inline") {
    const message = `Data can't go into the file: ${cause}. Remove "data", or ${IN_FILE_CONNECTION}.`;
    here.at("data").refuse("mode_not_allowed", message);
  }
}

function checkInFile({ mode, data }: DatasetSpec, delivery: Delivery, here: Findings): void {
  if (mode === "resolved") {
    const cause = `The mode resolved is for served connections, and ${delivery === "sample" ? "the sample" : "this one"} is in-file.`;
    here.at("mode").refuse("mode_not_allowed", `${cause} Remove "mode", or use cube, lattice, hybrid or rows.`);
  }
  if (data !== "parquet") return;
  if (delivery === "sample") {
    const message = `The sample data can't be offloaded to Parquet. Remove "data", or ${IN_FILE_CONNECTION}.`;
    here.at("data").refuse("parquet_not_allowed", message);
  } else if (mode !== "rows") {
    const message = 'Only a rows dataset can be offloaded to Parquet. Say "mode: rows", or remove "data".';
    here.at("data").refuse("parquet_not_allowed", message);
  }
}
