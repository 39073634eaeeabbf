import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { projectPath } from "../../src/cli/host/project.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { type Stack, startStack } from "../support/stack.ts";
import { fileWith, islet } from "./support.ts";

let stack: Stack;
let database: TestDatabase;

const local = (...args: string[]) => islet([...args, "--data", stack.dataDir]);

const specOf = (sql: string, title = "Orders") => `title: ${title}
source: { connection: shop }
datasets:
  main:
    sql: ${sql}
    dimensions:
      region: { domains: [us] }
    measures:
      revenue: { agg: sum, column: amount }
tiles:
  - { type: kpi, measure: revenue }
`;
const ORDERS = "select region, amount from orders";

async function revenueAt(url: string) {
  const response = await fetch(`${url}/query`, { method: "POST", body: '{"queries": [{"measures": ["revenue"]}]}' });
  return (await response.json()).results[0].rows[0].revenue;
}

beforeAll(async () => {
  [stack, database] = await Promise.all([startStack(), createDatabase()]);
  await database.sql`create table orders as select * from (values ('us', 0.10), ('eu', 0.20)) as t (region, amount)`;
  expect(await local("connect", "shop", database.url)).toMatchObject({ status: 0, stderr: "" });
});

afterAll(async () => {
  await stack?.stop();
  await database?.drop();
});

test("connect takes its URL from standard input or the environment", async () => {
  const env = { ISLET_URL: stack.url, ISLET_TOKEN: stack.token };
  const piped = await islet(["connect", "piped", "--json"], env, `${database.url}\r\n`);
  expect(JSON.parse(piped.stdout)).toMatchObject({ name: "piped", type: "postgres" });
  const withUrl = { ...env, ISLET_CONNECTION_URL: database.url };
  expect((await islet(["connect", "piped"], withUrl)).status).toBe(1);
  expect((await islet(["connect", "piped", "--replace"], withUrl)).status).toBe(0);
});

test("publish --wait ends with a link that has the figures, and the same data is not read twice", async () => {
  const file = await fileWith("orders.yaml", `\uFEFF${specOf(ORDERS).replaceAll("\n", "\r\n")}`);
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    [projectPath("bin", "islet.js"), "publish", file, "--wait"],
    { env: { ISLET_URL: stack.url, ISLET_TOKEN: stack.token } },
  );
  const url = stdout.trim().split(" ").at(-1) ?? "";
  expect(await revenueAt(url)).toBe(0.3);
  expect(stderr).toContain(`${file}:7: warning`);

  const again = await local("publish", await fileWith("orders.yaml", specOf(ORDERS, "Renamed")), "--wait", "--json");
  expect([again.status, JSON.parse(again.stdout)]).toMatchObject([0, { version: 2, state: "ready", url }]);
  expect((await (await stack.api("GET", "/v1/dashboards/orders/runs")).json()).runs).toHaveLength(1);

  expect((await local("list")).stdout).toMatch(new RegExp(`^orders +ready .* landed +${url}$`, "m"));
  expect((await local("status", "orders")).stdout).toMatch(/Last run +landed after .* 2 rows/);
});

test("a dry run changes nothing, and the spec's slug wins over the file's name", async () => {
  const file = await fileWith("Any Name.yml", `slug: trial\n${specOf(ORDERS)}`);
  const result = await local("publish", file, "--dry-run", "--wait");
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining("version 1 of trial") });
  expect(await local("status", "trial")).toEqual({ status: 1, stdout: "", stderr: 'There is no dashboard "trial".\n' });
});

test("a refusal shows each problem under the spec's own line", async () => {
  const file = await fileWith(
    "wrong.yaml",
    specOf(ORDERS).replace("domains", "domain").replace("column: amount", "column: amont"),
  );
  const { status, stdout, stderr } = await local("publish", file);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr.split("\n")).toEqual([
    `${file}:7: error [schema] /datasets/main/dimensions/region/domain: Unknown key "domain". Did you mean "domains"?`,
    "    7 |       region: { domain: [us] }",
    expect.stringMatching(/:9: error \[reference\] .* Did you mean "amount"\?$/),
    "    9 |       revenue: { agg: sum, column: amont }",
    "The spec has 2 problems.",
    "",
  ]);
  const json = await local("publish", file, "--json");
  expect([json.status, JSON.parse(json.stdout)]).toMatchObject([
    1,
    { status: 422, problems: [{ line: 7 }, { line: 9 }] },
  ]);
});

test("refresh --wait exits 0 when its run lands and 1 when it fails", async () => {
  await database.sql`create table growing as select * from orders`;
  const file = await fileWith("growing.yaml", specOf("select region, amount from growing"));
  const { url } = JSON.parse((await local("publish", file, "--wait", "--json")).stdout);
  await database.sql`insert into growing values ('us', 1)`;
  expect(await local("refresh", "growing", "--wait", "--force")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("3 rows"),
  });
  await expect.poll(() => revenueAt(url)).toBe(1.3);

  await database.sql`drop table growing`;
  expect(await local("refresh", "growing", "--wait")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("error [sql]"),
  });
});

test("publish --wait exits 1 when the data fails past the seed", async () => {
  const sql = "select 'us' as region, 1 / (150000 - n) as amount from generate_series(1, 150000) as n";
  const file = await fileWith("late.yaml", specOf(sql));
  const { status, stderr } = await local("publish", file, "--wait");
  expect(status).toBe(1);
  expect(stderr).toMatch(/late\.yaml:5: error \[sql\].*division by zero/);
  expect(stderr).toContain("is not live");
});

test("a wrong token is a refusal", async () => {
  const { status, stdout } = await islet(["list", "--json"], { ISLET_URL: stack.url, ISLET_TOKEN: "wrong" });
  expect([status, JSON.parse(stdout).status]).toEqual([1, 401]);
});

test("the example in docs/spec.md publishes", async () => {
  const [, example] = (await readFile(projectPath("docs", "spec.md"), "utf8")).split(/```(?:yaml)?\n/);
  const { status, stderr } = await local("publish", await fileWith("manual.yaml", example), "--dry-run");
  expect(stderr).not.toMatch(/error|warning/);
  expect(status).toBe(0);
});
