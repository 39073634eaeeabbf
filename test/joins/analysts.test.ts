// Each amount is its own power of 1,000, so the digits of a sum say how often each row was counted.
import { afterAll, beforeAll, expect, test } from "vitest";
import { planJoins } from "../../src/shared/joins/plan.ts";
import { settleJoins } from "../../src/shared/joins/probe.ts";
import { openPostgres } from "../../src/shared/sources/postgres/postgres.ts";
import { openAs } from "../dialects/support.ts";
import { installVendorFunctions, vendorName } from "../dialects/translate.ts";
import { factsOf } from "../lineage/support.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { LIMITS, measure, verdictOf } from "./support.ts";

const SEEDS = Number(process.env.RUNS ?? 1);
const PLANS = "sales s join plans p on p.account = s.account";
const TOTALS = `select s.account, sum(s.amount) n from ${PLANS} group by s.account`;
const latest = (rank: string) =>
  `with r as (select p.*, ${rank}() over (partition by account order by since desc) n from plans p)
   select s.amount v from sales s left join r on r.account = s.account and r.n = 1`;
const windowed = (kept: string) =>
  `select v from (select distinct s.account, sum(s.amount) over (partition by s.account) v from ${PLANS}) x where ${kept}`;
const rolled = (kept: string) =>
  `select v from (select s.account, s.sold, grouping(s.account) a, grouping(s.sold) b, sum(s.amount) v from ${PLANS}
   group by rollup (s.account, s.sold)) x where ${kept}`;

// biome-ignore format: one statement to a line
const STATEMENTS = [
  "with r as (select sale, sum(amount) back from refunds group by sale) select s.amount v from sales s left join r on r.sale = s.id",
  "with r as (select sale, sum(amount) back from refunds group by sale) select s.amount + coalesce(r.back, 0) v from sales s left join r on r.sale = s.id",
  "with r as (select sale, reason, sum(amount) back from refunds group by sale, reason) select s.amount v from sales s left join r on r.sale = s.id",
  "with t as (select account, sum(amount) total from sales group by account) select t.total v from sales s join t on t.account = s.account",
  "with t as (select account, sum(amount) total from sales group by account) select t.total v from accounts a left join t on t.account = a.id",
  "with a as (select sold, sum(amount) n from sales group by sold), b as (select reason, sum(amount) n from refunds group by reason) select coalesce(a.n, 0) + coalesce(b.n, 0) v from a full join b on a.sold = b.reason",
  latest("row_number"),
  latest("rank"),
  `select v from (select s.amount v, row_number() over (partition by s.id order by p.since desc) n from ${PLANS} and p.since <= s.sold) x where n = 1`,
  `select s.amount v from ${PLANS} and p.since = s.sold`,
  `select s.amount v from ${PLANS} and p.since <= s.sold`,
  `select s.amount v from ${PLANS} and p.since = (select max(since) from plans q where q.account = s.account)`,
  "with h as (select account, since, lead(since, 1, 99) over (partition by account order by since) ends from plans) select s.amount v from sales s join h on h.account = s.account and s.sold >= h.since and s.sold < h.ends",
  "select s.amount v from sales s join (select distinct account, tier from plans) p on p.account = s.account",
  "select s.amount v from sales s join (select distinct account from plans) p on p.account = s.account",
  "select s.amount v from sales s join accounts a on a.id = s.account left join accounts b on b.id = a.parent",
  "select s.amount v from sales s join accounts a on a.id = s.account left join accounts b on b.parent = a.id",
  "select s.amount v from sales s join accounts a on a.id = s.account or a.parent = s.account",
  "select s.amount v from sales s left join refunds r on r.sale = s.id where r.sale is null",
  "select s.amount v from sales s cross join (select max(sold) latest from sales) m where s.sold > m.latest - 2",
  "with f as (select account, amount from sales union all select s.account, r.amount from refunds r join sales s on s.id = r.sale) select f.amount v from f left join accounts a on a.id = f.account",
  "with f as (select account, amount from sales union all select s.account, r.amount from refunds r join sales s on s.id = r.sale) select f.amount v from f left join plans p on p.account = f.account",
  "with f as (select id, amount, 0 back from sales union all select sale, 0, amount from refunds) select a.id, sum(f.back) v from f join sales s on s.id = f.id join accounts a on a.id = s.account group by a.id",
  `select amount v from refunds union all select s.amount from ${PLANS} where p.tier = 1`,
  "select s.id, max(s.amount) v from sales s left join refunds r on r.sale = s.id group by s.id",
  "select s.account, sum(s.amount) v from sales s left join refunds r on r.sale = s.id group by s.account having count(*) = count(distinct s.id)",
  "select (select sum(r.amount) from refunds r where r.sale = s.id) v from sales s",
  "select (select sum(t.amount) from sales t where t.account = p.account) v from plans p",
  ...["account = 1", "account = 2"].flatMap((kept) => [
    `select v from (select s.account, sum(sum(s.amount)) over () v from ${PLANS} group by s.account) x where ${kept}`,
    `with t as (${TOTALS}) select v from (select account, sum(n) over () v from t) x where ${kept}`,
    `with t as (${TOTALS}) select v from (select account, max(n) over (partition by account) v from t) x where ${kept}`,
  ]),
  `with t as (${TOTALS}) select v from (select account, lead(n) over (order by account) v from t) x where account = 1`,
  `select sum(sum(s.amount)) over () v from ${PLANS} group by s.account having s.account = 1`,
  `select sum(s.amount) v from ${PLANS} group by cube (s.account, s.sold) having s.account = 1 and grouping(s.sold) = 1`,
  `select s.account, sum(s.amount) v from ${PLANS} group by rollup (s.account) having s.account is null`,
  ...["account = 1", "account = 2", "account > 2", "account is null"].map(windowed),
  ...["account = 1 and b = 1", "account = 2 and b = 1", "account = 2 and sold = 1", "account > 2 and b = 0", "a = 1"].map(rolled),
];

/** Account 1 has one plan and account 2 has two. The rest is random. */
const tables = (seed: number) => `
  drop table if exists accounts, plans, sales, refunds;
  select setseed(${seed / 1000});
  create table accounts as select n id, nullif(floor(random() * 9)::int, n) parent from generate_series(1, 4) n;
  create table plans as select case when n < 4 then n / 2 + 1 else 3 + floor(random() * 3)::int end account,
    floor(random() * 3)::int since, floor(random() * 2)::int tier from generate_series(1, 5) n;
  create table sales as select n id, case when n < 3 then n else nullif(floor(random() * 5)::int, 0) end account,
    floor(random() * 3)::int sold, round(1000::numeric ^ n) amount from generate_series(1, 6) n;
  create table refunds as select nullif(floor(random() * 7)::int, 0) sale, floor(random() * 2)::int reason,
    round(1000::numeric ^ (n + 6)) amount from generate_series(1, 4) n;
  analyze`;

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
  await installVendorFunctions(database.url);
});
afterAll(() => database?.drop());

test.each(["postgres", "bigquery", "snowflake", "sqlserver"])(
  "%s: the verdict is that of a count of each row",
  async (dialect) => {
    const wrong = [];
    for (let seed = 1; seed <= SEEDS; seed++) {
      await database.sql.unsafe(tables(seed));
      for (const sql of STATEMENTS) {
        const [{ total }] = await database.sql.unsafe(`select coalesce(sum(v), 0)::text total from (${sql}) x`);
        const repeats = /[2-9]/.test(total) || /1(?!(\d{3})*$)/.test(total);
        const source = await (dialect === "postgres" ? openPostgres(database.url) : openAs(dialect, database.url));
        const column = dialect === "postgres" ? "v" : vendorName(dialect, "v");
        const plan = planJoins("main", await factsOf(source, sql), [measure("sum", { column })], source.dialect);
        const settled = await settleJoins(source, plan, LIMITS).finally(() => source.close());
        const isRight = repeats ? settled.problems.length > 0 : verdictOf(settled) === "verified";
        if (!isRight) wrong.push({ seed, sql, total, message: settled.obligation.message });
      }
    }
    expect(wrong).toEqual([]);
  },
);
