import type { DatasetView, View } from "../model/view.ts";
import type { DatasetSpec } from "../spec/dataset-schema.ts";
import type { Spec } from "../spec/schema.ts";
import { quote, suggest } from "../suggest.ts";
import type { Findings } from "./findings.ts";

function rowFilterOf({ row_filter, shared, dimensions }: DatasetSpec, here: Findings): string[] | undefined {
  if (row_filter === undefined) return undefined;
  if (shared) here.at("shared").refuse("schema", 'A dataset has a "row_filter" or is "shared", not both.');
  const declared = Object.keys(dimensions);
  const keys = [...new Set([row_filter].flat())];
  for (const key of keys.filter((each) => !declared.includes(each))) {
    const cause = `"row_filter" names a dimension, with no grain, and there is no ${quote(key)}.`;
    here.at("row_filter").refuse("reference", `${cause} ${suggest(key, declared)}`);
  }
  return keys;
}

/** Adds who sees what to a view whose modes are chosen. `findings` is the top of the spec. */
export function withAccess(spec: Spec, view: View, findings: Findings): View {
  const datasets = view.datasets.map((dataset): DatasetView => {
    const written = spec.datasets[dataset.key];
    const rowFilter = rowFilterOf(written, findings.at("datasets", dataset.key));
    return { ...dataset, ...(rowFilter && { rowFilter }), ...(written.shared && { shared: true }) };
  });
  const filtered = datasets.find(({ rowFilter }) => rowFilter);
  if (!filtered && spec.access !== "private") return { ...view, datasets };

  if (filtered && spec.access === "link") {
    const message = `The "row_filter" of ${quote(filtered.key)} makes the dashboard private. Remove "access: link".`;
    findings.at("access").refuse("schema", message);
  }
  for (const { key } of datasets.filter(({ rowFilter, shared }) => filtered && !rowFilter && !shared)) {
    const cause = `Another dataset has a "row_filter", so ${quote(key)} must say who sees it.`;
    const remedy = 'Give it one too, or say "shared: true" if every reader may see all of it.';
    findings.at("datasets", key).refuse("schema", `${cause} ${remedy}`);
  }
  const here = filtered ? findings.at("datasets", filtered.key, "row_filter") : findings.at("access");
  const inFile = datasets.find((dataset) => dataset.inFile);
  if (inFile) {
    const cause = `A private dashboard needs served data, and that of ${quote(inFile.key)} would travel in the page.`;
    here.refuse("mode_not_allowed", `${cause} Use a connection with "delivery: served".`);
  }
  const advice = 'This dashboard is private, so its link opens nothing. Make an address with "islet viewer-token".';
  here.advise("private", advice);
  return { ...view, datasets, private: true };
}
