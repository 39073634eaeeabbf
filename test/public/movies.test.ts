// The data is movies.json of the Vega project's vega-datasets (https://github.com/vega/vega-datasets), which names no
// earlier source for it. It has NULLs in most columns, spaces in their names, and release dates as late as 2046.
import { readFile } from "node:fs/promises";
import { beforeAll, expect, test } from "vitest";
import { projectPath } from "../../src/cli/host/project.ts";
import { choose, eventually, figure, rows, useHarness } from "../page/harness.ts";

const islet = useHarness();

const SQL = `select "Release Date" as released, "Major Genre" as genre, "MPAA Rating" as rating,
  "Title", "Director", "Worldwide Gross", "IMDB Rating" from movies`;

/** Each measure, and PostgreSQL's way to say it. */
const MEASURES = {
  films: [{ agg: "count" }, "count(*)"],
  rated: [{ agg: "count", column: "IMDB Rating" }, 'count("IMDB Rating")'],
  gross: [{ agg: "sum", column: "Worldwide Gross" }, 'sum("Worldwide Gross")'],
  directors: [{ agg: "count_distinct", column: "Director" }, 'count(distinct "Director")'],
  first_title: [{ agg: "min", column: "Title" }, 'min("Title" collate "C")'],
  latest: [{ agg: "max", column: "released" }, "max(released)"],
  mean_score: [{ agg: "avg", column: "IMDB Rating" }, 'avg("IMDB Rating")'],
  median_score: [
    { agg: "median", column: "IMDB Rating" },
    'percentile_cont(0.5) within group (order by "IMDB Rating")',
  ],
  usual_score: [{ agg: "mode", column: "IMDB Rating" }, 'mode() within group (order by "IMDB Rating")'],
  spread: [{ agg: "stddev", column: "IMDB Rating" }, 'stddev("IMDB Rating")'],
};

let url: string;

beforeAll(async () => {
  const json = await readFile(projectPath("node_modules", "vega-datasets", "data", "movies.json"), "utf8");
  await islet.sql`create table movies as select * from json_to_recordset(${json}::text::json) as movie ("Title" text,
    "Release Date" date, "Major Genre" text, "MPAA Rating" text, "Director" text, "Worldwide Gross" bigint, "IMDB Rating" numeric)`;
  url = await islet.publish("movies", {
    datasets: {
      main: {
        sql: SQL,
        dimensions: { released: { type: "date" }, genre: {}, rating: {} },
        measures: Object.fromEntries(Object.entries(MEASURES).map(([key, [measure]]) => [key, measure])),
      },
    },
    tiles: [
      { type: "filter", dimension: "genre" },
      { type: "kpi", measure: "gross" },
      { type: "table", title: "Genres", columns: ["genre", "films"], sort: "films:desc", limit: 2, other: true },
    ],
  });
});

/** PostgreSQL's figures for each member. Whole numbers must be equal, and the rest nearly. */
async function expected(key: string, member: string, condition: string) {
  const figures = Object.entries(MEASURES).map(([name, [, sql]]) => `${sql} as ${name}`);
  const [{ groups }] = await islet.sql.unsafe(`select json_agg(figures order by ${key}) as groups
    from (select ${member} as ${key}, ${figures.join()} from (${SQL}) as films where ${condition} group by 1) as figures`);
  const roughly = (value) => (typeof value === "number" && !Number.isInteger(value) ? expect.closeTo(value, 9) : value);
  return groups.map((group) =>
    Object.fromEntries(Object.entries(group).map(([name, value]) => [name, roughly(value)])),
  );
}

test.each([
  { by: "genre", member: 'genre collate "C"', filters: {}, condition: "true" },
  {
    by: "released:year",
    member: "date_trunc('year', released)::date",
    filters: { rating: { not_in: ["R"] } },
    condition: "rating is distinct from 'R'",
  },
  {
    by: "rating",
    member: 'rating collate "C"',
    filters: { genre: { in: ["Drama", null] }, released: { from: "1990-01-01", to: "1999-12-31" } },
    condition: "(genre = 'Drama' or genre is null) and released between '1990-01-01' and '1999-12-31'",
  },
])("figures by $by are PostgreSQL's", async ({ by, member, filters, condition }) => {
  const body = JSON.stringify({ filters, queries: [{ by: [by], measures: Object.keys(MEASURES) }] });
  const { results } = await (await fetch(`${url}/query`, { method: "POST", body })).json();
  expect(results[0].rows).toEqual(await expected(by.split(":")[0], member, condition));
});

test("a reader sees the totals, and can pick the films that have no genre", async () => {
  const page = await islet.newPage();
  await page.goto(url);
  await eventually(() => figure(page, "Gross")).toBe("272,586,820,052");
  expect(await rows(page, "Genres")).toEqual([
    ["Drama", "789"],
    ["Comedy", "675"],
    ["Other", "1,737"],
    ["Total", "3,201"],
  ]);
  await choose(page, "Genre", "(no value)");
  await eventually(() => figure(page, "Gross")).toBe("3,877,571,064");
});
