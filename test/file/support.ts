import { gunzipSync } from "node:zlib";
import { PAGE_DATA_ID } from "../../src/shared/page/page-data.ts";
import type { Manifest } from "../../src/shared/snapshot/manifest.ts";

export function pageData(html: string) {
  const start = html.indexOf(">", html.indexOf(`<script type="application/json" id="${PAGE_DATA_ID}"`)) + 1;
  return JSON.parse(html.slice(start, html.indexOf("</script>", start)));
}

/** The files in a page's island, unpacked without the product's own reader. */
export function unpack(html: string) {
  const packed: Record<string, string> = JSON.parse(pageData(html).island);
  const files = Object.fromEntries(
    Object.entries(packed).map(([name, text]) => [name, gunzipSync(Buffer.from(text, "base64"))]),
  );
  const manifest: Manifest = JSON.parse(files["manifest.json"].toString());
  return { files, manifest };
}

export const REVENUE = { agg: "sum", column: "amount" };

/** Aggregates in the file, and the records behind them served from Parquet. */
export function compositeSpec(summarySql: string, detailSql: string, title = "Composite") {
  return {
    title,
    source: { connection: "shop" },
    datasets: {
      main: { sql: summarySql, dimensions: { region: {} }, measures: { sales: { agg: "count" }, revenue: REVENUE } },
      detail: {
        mode: "rows",
        data: "parquet",
        sql: detailSql,
        dimensions: { region: {} },
        measures: { paid: REVENUE },
      },
    },
    tiles: [
      { type: "kpi", measure: "revenue" },
      { type: "kpi", dataset: "detail", measure: "paid" },
    ],
  };
}
