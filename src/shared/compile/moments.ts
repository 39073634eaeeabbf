import type { DatasetView } from "../model/view.ts";
import type { CompiledDataset } from "./dataset.ts";

/** Marks the measures that pick a timestamp, which the engine carries as text. */
export function withMoments(view: DatasetView, { aggregates }: CompiledDataset, timeZone: string): DatasetView {
  const measures = view.measures.map((measure) => {
    const type = measure.kind === "text" && aggregates.get(measure.key)?.column?.type;
    if (type === "timestamptz") return { ...measure, moment: { timeZone } };
    return type === "timestamp" ? { ...measure, moment: {} } : measure;
  });
  return { ...view, measures };
}
