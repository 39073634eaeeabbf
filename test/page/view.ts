import type { MeasureView, Tile, View } from "../../src/shared/model/view.ts";

function measure(key, agg, unit?): MeasureView {
  return { key, label: key, kind: "number", unit, formula: { op: "aggregate", agg, column: "amount" } };
}

export function viewWith(tiles: Tile[], changes: Partial<View> = {}): View {
  return {
    title: "Orders",
    locale: "en-US",
    timezone: "UTC",
    weekStart: "monday",
    layout: {},
    theme: {},
    datasets: [
      {
        key: "main",
        tables: { rows: "main" },
        inFile: false,
        exposesRecords: false,
        dimensions: [
          { key: "day", label: "Day", kind: "date" },
          { key: "region", label: "Region", kind: "text" },
          { key: "size", label: "Size", kind: "number" },
          { key: "constructor", label: "Constructor", kind: "text" },
        ],
        measures: [
          measure("revenue", "sum", { kind: "currency", currency: "EUR" }),
          measure("cost", "sum", { kind: "currency", currency: "EUR" }),
          measure("orders", "count"),
        ],
      },
    ],
    tiles,
    ...changes,
  };
}
