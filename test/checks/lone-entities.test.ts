import { expect, test } from "vitest";
import { specOf, useWarehouse } from "./support.ts";

const warehouse = useWarehouse(`create table sales as select * from (values
  ('eu', 'Europe', 1, 10), ('eu', 'Europe', 2, 20), ('us', 'America', 3, 60)) as v(region, region_name, customer_id, amount)`);

async function warnings(key: string, measures) {
  const sql = `select region, sum(amount) as spent, count(*) as sales from sales group by region, ${key};`;
  return (await warehouse.report(specOf("resolved", { main: { sql, dimensions: { region: {} }, measures } }))).warnings;
}

const MEASURES = {
  mean: { agg: "avg", column: "spent" },
  groups: { agg: "count" },
  spent: { agg: "sum" },
  sales: { agg: "count" },
  meant: { agg: "avg", column: "spent", allow: ["reaggregate"] },
};

test("a key that only describes a dimension makes no entities, and the author is warned", async () => {
  expect(await warnings("region_name", MEASURES)).toMatchObject([
    { code: "non_additive", path: "/datasets/main/measures/mean" },
    { code: "non_additive", path: "/datasets/main/measures/groups" },
  ]);
});

test("real entities get no warning", async () => {
  expect(await warnings("customer_id", MEASURES)).toEqual([]);
});
