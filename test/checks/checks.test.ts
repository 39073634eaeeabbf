import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { codes, MODES, specOf, useWarehouse } from "./support.ts";

const warehouse = useWarehouse();
let tables = 0;

/** Yesterday's sales of 1000.10 and 2000.20, and a ledger that agrees. */
async function shop(mode, checks) {
  const [sales, ledger] = [`sales_${++tables}`, `ledger_${tables}`];
  await warehouse.sql(`
    create table ${sales} as select (now() at time zone 'UTC')::date - 1 as day, *
    from (values ('eu', 1000.10), ('us', 2000.20)) as v(region, amount);
    create table ${ledger} as select 3000.30 as total`);
  const dataset = {
    sql: `select day, region, amount from ${sales}`,
    dimensions: { day: { buckets: 10 }, region: { domains: ["eu", "us"] } },
    measures: { revenue: { agg: "sum", column: "amount" } },
    checks: checks(ledger),
  };
  return { sales, ledger, spec: specOf(mode, { main: dataset }) };
}

const everyCheck = (ledger) => [
  { measure: "revenue", equals_sql: `select sum(total) from ${ledger}; -- the books`, min: 2500.5, max: 4500.5 },
  { measure: "revenue", max_change: 0.25 },
  { dimension: "day", max_age: "3 days" },
];
const failures = (problems) =>
  problems.map(({ code, path }) => `${code} ${path.replace("/datasets/main/checks/", "")}`);
const kindsPassed = async (dashboard) => (await dashboard.readerStatus()).checks.map(({ kind }) => kind).sort();

/** Of the page and the status, with the page's data unpacked. */
async function allThatReadersGet(dashboard) {
  const page = await dashboard.page();
  const islands = (page.match(/H4sI[\w+/=]+/g) ?? []).map((text) => gunzipSync(Buffer.from(text, "base64")));
  return [page, ...islands, JSON.stringify(await dashboard.readerStatus())].join("\n");
}

describe.each(MODES)("%s", (mode) => {
  test("checks that fail refuse the publish, with both values", async () => {
    const { sales, spec } = await shop(mode, (ledger) => [...everyCheck(ledger), { measure: "revenue", max: 5 }]);
    await warehouse.sql(`update ${sales} set day = '2020-01-01', amount = 7.25`);
    const problems = await warehouse.refused(spec);
    expect(failures(problems).sort()).toEqual(
      ["0/equals_sql", "0/min", "2/max_age", "3/max"].map((path) => `check_failed ${path}`),
    );
    expect(problems.find(({ path }) => path.endsWith("equals_sql")).message).toMatch(/is 14\.5 .* 3000\.3/);
    expect(problems.find(({ path }) => path.endsWith("max_age")).message).toContain("2020-01-01");
  });

  test("they hold a refresh, readers keep the last good figures, and force lands it", async () => {
    const { sales, ledger, spec } = await shop(mode, everyCheck);
    const dashboard = await warehouse.land(spec);
    expect(await kindsPassed(dashboard)).toEqual(["equals_sql", "max", "max_age", "min"]);

    await warehouse.sql(
      `update ${sales} set day = '2020-01-01', amount = 4321.17; update ${ledger} set total = 7654.32`,
    );
    await dashboard.refresh();
    const held = await dashboard.ended();
    expect(held.status).toBe("held");
    expect(failures(held.problems)).toEqual(
      ["0/equals_sql", "0/max", "1/max_change", "2/max_age"].map((path) => `check_failed ${path}`),
    );
    expect(held.problems[0].message).toMatch(/is 8642\.34 .* 7654\.32/);
    expect(held.problems[2].message).toMatch(/is 8642\.34 and was 3000\.3 /);
    await expect.poll(() => dashboard.readerStatus()).toMatchObject({ state: "ready", stale: true });
    expect(await dashboard.figure("revenue")).toBe(3000.3);
    expect(await allThatReadersGet(dashboard)).not.toMatch(/8642\.34|7654\.32|4500\.5|ledger_|checks\.json/);

    await dashboard.refresh({ force: true });
    expect((await dashboard.ended()).status).toBe("landed");
    await dashboard.reachesReaders();
    expect(await dashboard.figure("revenue")).toBe(8642.34);
    expect(await dashboard.readerStatus()).toMatchObject({ stale: false });
    expect(await kindsPassed(dashboard)).toEqual(["min"]);
  });

  test("intent comes back byte for byte, and reaches no reader", async () => {
    const intent = (where) => `WHY-${where}: “as dbt has it”  \t<b>&`;
    const dataset = {
      intent: intent("dataset"),
      sql: "select 'eu' as region, 5 as amount",
      dimensions: { region: { domains: ["eu"], intent: intent("dimension") } },
      measures: { revenue: { agg: "sum", column: "amount", intent: intent("measure") } },
    };
    const tiles = [{ type: "kpi", measure: "revenue", intent: intent("tile") }];
    const spec = specOf(mode, { main: dataset }, { intent: intent("top"), tiles });
    const text = `# kept too\r\n${JSON.stringify(spec, null, 3)}  \n\n`;
    const dashboard = await warehouse.land(text);
    const stored = await warehouse.api("GET", `/v1/dashboards/${dashboard.report.slug}/spec`);
    expect(Buffer.from(await stored.arrayBuffer())).toEqual(Buffer.from(text));

    const file = await warehouse.api("GET", `/v1/dashboards/${dashboard.report.slug}/file?include_rows=true`);
    expect(file.status).toBe(200);
    const answer = JSON.stringify(await dashboard.result({ by: ["region"], measures: ["revenue"] }));
    expect(`${await allThatReadersGet(dashboard)}${await file.text()}${answer}`).not.toMatch(/WHY-|5 as amount/);
  });
});

test.each(["resolved", "cube"])("%s: max_change starts from what landed, not from what was held", async (mode) => {
  const { sales, spec } = await shop(mode, () => [{ measure: "revenue", max_change: 0.25 }]);
  const dashboard = await warehouse.land(spec);
  const statuses = [];
  for (const amount of [2000, 2000, 1800, 2200]) {
    await warehouse.sql(`update ${sales} set amount = ${amount}`);
    await dashboard.refresh();
    statuses.push((await dashboard.ended()).status);
  }
  expect(statuses).toEqual(["held", "held", "landed", "landed"]);
  await dashboard.reachesReaders();
  expect(await kindsPassed(dashboard)).toEqual(["max_change"]);

  await warehouse.sql(`update ${sales} set amount = 1`);
  spec.datasets.main.sql += " where true";
  await dashboard.publish(spec);
  expect(await dashboard.ended()).toMatchObject({ status: "held", problems: [{ code: "check_failed" }] });
});

describe("equals_sql", () => {
  const dataset = (checks, sql = "select 1 as g, n as v from generate_series(1, 3) as n") => ({
    main: { sql, dimensions: { g: {} }, measures: { total: { agg: "sum", column: "v" } }, checks },
  });
  const equal = (...statements) => statements.map((equals_sql) => ({ measure: "total", equals_sql }));

  test("every broken statement is reported at once, and none can write or escape its parentheses", async () => {
    await warehouse.sql("create table kept as select 6 as v");
    const broken = [
      ["select sum(v) from missing", /missing/],
      ["select 6, 6", /2 columns/],
      ["select '6'::text", /type text/],
      ["select 6 from generate_series(1, 2)", /several rows/],
      ["select 6 / (v - 6) from kept", /division by zero/],
      ["select 6; delete from kept", /./],
      ["delete from kept returning v", /read-only/],
      ["select 6 as v) as a, (select 6 as v", /syntax/],
    ];
    const problems = await warehouse.refused(specOf("resolved", dataset(equal(...broken.map(([sql]) => sql)))));
    expect(problems).toMatchObject(
      broken.map(([, message], index) => ({
        code: "sql",
        path: `/datasets/main/checks/${index}/equals_sql`,
        message: expect.stringMatching(message),
      })),
    );
    expect([...(await warehouse.sql("select v from kept"))]).toEqual([{ v: 6 }]);
  });

  test("a broken statement doesn't hide a join that repeats rows", async () => {
    await warehouse.sql(
      "create table once as select 1 as g, 3 as v; create table twice as select 1 as g from generate_series(1, 2)",
    );
    const joined = dataset(equal("select nope"), "select once.g, once.v from once join twice on twice.g = once.g");
    expect(codes(await warehouse.refused(specOf("resolved", joined))).sort()).toEqual(["fan_out", "sql"]);
  });

  test("NULL and no row fail, and so does the smallest difference", async () => {
    const checks = equal("select null::int", "select 6 where false", "select 6.00000000000000000001", "select 6.000");
    const problems = await warehouse.refused(specOf("cube", dataset(checks)));
    expect(failures(problems)).toEqual([0, 1, 2].map((index) => `check_failed ${index}/equals_sql`));
  });

  test.each(["resolved", "lattice"])("%s: figures that are worked out in doubles equal PostgreSQL's", async (mode) => {
    const from = "from (select 1 as g, n * n as v, n / 7.0::float8 as d from generate_series(1, 999) as n) as t";
    const measures = {
      mean: { agg: "avg", column: "v" },
      spread: { agg: "stddev", column: "v" },
      doubles: { agg: "sum", column: "d" },
      seventh: { formula: "mean / 7" },
    };
    const checks = ["avg(v)", "stddev(v)", "sum(d::numeric)", "avg(v) / 7"].map((value, index) => ({
      measure: Object.keys(measures)[index],
      equals_sql: `select ${value} ${from}`,
    }));
    const main = { sql: `select * ${from}`, dimensions: { g: { domains: [1] } }, measures, checks };
    await warehouse.report(specOf(mode, { main }));
  });

  test("it runs in the transaction that read the data", async () => {
    const started = "extract(epoch from transaction_timestamp())";
    await warehouse.land(specOf("resolved", dataset(equal(`select ${started}`), `select 1 as g, ${started} as v`)));
  });

  test("a figure that is unavailable fails, with the reason", async () => {
    const { main } = dataset(equal("select 6"), "select n as g, n as v from generate_series(1, 3) as n");
    main.measures.total.stock = true;
    const problems = await warehouse.refused(specOf("resolved", { main }));
    expect(problems).toMatchObject([
      { code: "check_failed", message: expect.stringMatching(/unavailable \(.*period/) },
    ]);
  });

  test("a sampled seed is not compared, but a broken statement is reported, and the first refresh checks", async () => {
    const large = "select 1 as g, 1 as v from generate_series(1, 100001)";
    expect(codes(await warehouse.refused(specOf("resolved", dataset(equal("select nope"), large))))).toEqual(["sql"]);
    const dashboard = await warehouse.land(specOf("resolved", dataset(equal("select 100001"), large)));
    expect(codes(dashboard.report.advisories)).toContain("seed_sampled");
    await dashboard.publish(specOf("resolved", dataset(equal("select 100000"), large)));
    expect(await dashboard.ended()).toMatchObject({ status: "held", problems: [{ code: "check_failed" }] });
  });

  test("one that breaks later holds the refresh, and force lands it", async () => {
    const { ledger, spec } = await shop("resolved", everyCheck);
    const dashboard = await warehouse.land(spec);
    await warehouse.sql(`drop table ${ledger}`);
    await dashboard.refresh();
    const { status, problems } = await dashboard.ended();
    expect([status, ...failures(problems)]).toEqual(["held", "sql 0/equals_sql"]);
    await dashboard.refresh({ force: true });
    expect((await dashboard.ended()).status).toBe("landed");
  });
});

test.each([
  ["resolved", "now()"],
  ["cube", "(now() at time zone 'Asia/Tokyo')"],
])("%s: an age in hours reads the time of %s", async (mode, now) => {
  const main = {
    sql: `select ${now} - interval '3 hours' as seen`,
    dimensions: { seen: {} },
    measures: { events: { agg: "count" } },
    checks: ["4 hours", "2 hours"].map((max_age) => ({ dimension: "seen", max_age })),
  };
  const problems = await warehouse.refused(specOf(mode, { main }, { source: { timezone: "Asia/Tokyo" } }));
  expect(failures(problems)).toEqual(["check_failed 1/max_age"]);
});
