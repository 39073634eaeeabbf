import type { View } from "../model/view.ts";
import type { Problem } from "../problems.ts";
import type { Manifest } from "../snapshot/manifest.ts";

/** Stocks that took a timestamp for their period unasked, where a day turns out to hold several instants. */
export function stockWarnings(view: View, manifest: Manifest): Problem[] {
  return view.datasets.flatMap(({ key: dataset, measures }) => {
    const tables = manifest.datasets.filter((table) => table.dataset === dataset);
    const unfit = tables.flatMap(({ severalInstants }) => severalInstants);
    const fitEach = tables.flatMap(({ oneInstantEach = [] }) => oneInstantEach);
    return measures.flatMap(({ key, formula }) => {
      const stock = formula.op === "aggregate" ? formula.stock : undefined;
      if (!stock?.assumed || !stock.period || !unfit.includes(stock.period)) return [];
      const where = fitEach.includes(stock.period)
        ? "to a token of several customers"
        : "wherever it would be rolled up";
      const message =
        `"${stock.period}" has several instants in one day, so a day may count the same level twice, and "${key}" ` +
        `shows "-" ${where}. Have the SQL keep one reading a day. If the rows of a day are ` +
        `parts of one reading, say "period: ${stock.period}".`;
      return { code: "stock_period", path: `/datasets/${dataset}/measures/${key}`, message };
    });
  });
}
