import { readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { projectPath } from "../../src/cli/host/project.ts";
import { answered } from "../api/support.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";

const MODES = {
  buyers: ["lattice"],
  gallery: ["rows"],
  "order-sizes": ["hybrid"],
  saas: ["cube", "cube"],
  shop: ["rows"],
};

let stack: Stack;
let warehouse: TestDatabase;

beforeAll(async () => {
  [stack, warehouse] = await Promise.all([startStack(), createDatabase()]);
});
afterAll(() => Promise.all([stack?.stop(), warehouse?.drop()]));

const read = (path: string) => readFileSync(projectPath(path), "utf8");
const publish = (slug: string, path: string) => answered(stack.api("PUT", `/v1/dashboards/${slug}`, read(path)), 201);
const modesIn = ({ datasets }: { datasets: Record<string, { mode: string }> }) =>
  Object.values(datasets).map(({ mode }) => mode);

test.each(readdirSync(projectPath("examples")).filter((file) => file.endsWith(".yaml")))(
  "%s is ready at once on the sample, with no warning",
  async (file) => {
    const slug = file.replace(".yaml", "") as keyof typeof MODES;
    const report = await publish(slug, `examples/${file}`);
    expect(report).toMatchObject({ state: "ready", warnings: [], rollups: [] });
    expect(report.advisories.filter(({ code }: { code: string }) => code !== "stock")).toEqual([]);
    expect(modesIn(report)).toEqual(MODES[slug]);
  },
);

test("the composite's lattice and its served detail both agree with PostgreSQL", async () => {
  await warehouse.sql.unsafe(read("src/cli/host/sample/sample.sql"));
  const connection = { name: "warehouse", type: "postgres", url: warehouse.url, delivery: "in-file" };
  await answered(stack.api("POST", "/v1/connections", connection), 201);
  const report = await publish("composite", "examples/warehouse/composite.yaml");
  expect(report).toMatchObject({ warnings: [], advisories: [], obligations: [{ status: "verified" }] });
  expect([modesIn(report), report.sizes.island_rows]).toEqual([["lattice", "rows"], 25]);

  const [truth] =
    await warehouse.sql`select sum(amount)::float8 as revenue, count(distinct customer_id)::int as customers
    from orders where region = 'eu'`;
  const rowsOf = async (dataset: string, measures: string[]) => {
    const body = JSON.stringify({ filters: { region: { in: ["eu"] } }, queries: [{ dataset, measures }] });
    return (await answered(fetch(`${report.url}/query`, { method: "POST", body }), 200)).results[0].rows;
  };
  expect(await rowsOf("summary", ["revenue", "customers"])).toEqual([{ ...truth }]);
  await expect.poll(() => rowsOf("detail", ["revenue"])).toEqual([{ revenue: truth.revenue }]);
});
