import { z } from "zod";
import { filtersSchema } from "../../../shared/engine/query-schema.ts";
import { MAX_BY } from "../../../shared/model/query.ts";
import { readSpec, summarizeAll } from "../../../shared/operations/dashboards.ts";
import { queryDashboard } from "../../../shared/operations/query.ts";
import { listVersions, readVersionSpec, VERSIONS_LISTED } from "../../../shared/operations/versions.ts";
import { slugParams } from "../dashboard-schemas.ts";
import { describeRun, settledSummary, waitSeconds } from "./runs.ts";
import { compact, tool } from "./tool.ts";
import { unitsOf } from "./units.ts";

const { slug } = slugParams.shape;
export const versionNumber = z.int().min(1).max(999_999_999);

export const dashboardTools = [
  tool({
    name: "list_dashboards",
    title: "List dashboards",
    description: "This workspace's dashboards, with their state and link.",
    effect: "reads",
    input: {},
    async call({ author }) {
      const dashboards = (await summarizeAll(author)).map(({ slug, url, version, state, refreshed_at, last_run }) =>
        compact({ slug, url, version, state, refreshed_at, last_run: last_run?.status }),
      );
      return { dashboards };
    },
  }),
  tool({
    name: "get_dashboard",
    title: "Get a dashboard's state",
    description: "Its link, the version that readers see, and its last run with that run's problems.",
    effect: "reads",
    input: { slug, wait_seconds: waitSeconds.default(0) },
    async call({ author }, { slug, wait_seconds }) {
      const { snapshot: _, last_run, ...summary } = await settledSummary(author, slug, wait_seconds);
      return { ...summary, last_run: describeRun(last_run) };
    },
  }),
  tool({
    name: "get_dashboard_spec",
    title: "Get a dashboard's spec",
    description: "The spec as it was published. To change it, publish all of it again with `expected_version`.",
    effect: "reads",
    input: { slug, version: versionNumber.describe("The newest by default").optional() },
    async call({ author }, { slug, version }) {
      const found = version
        ? { version, ...(await readVersionSpec(author, slug, version)) }
        : await readSpec(author, slug);
      return { version: found.version, spec: found.text };
    },
  }),
  tool({
    name: "list_versions",
    title: "List versions",
    description: `A dashboard's versions, newest first, up to ${VERSIONS_LISTED}. Readers see the one that is live.`,
    effect: "reads",
    input: { slug, before: versionNumber.describe("Only versions older than this").optional() },
    async call({ author }, { slug, before }) {
      return { versions: await listVersions(author, slug, before) };
    },
  }),
  tool({
    name: "query_dashboard",
    title: "Get a dashboard's figures",
    description:
      "Exact figures from a dashboard's live data, by the names in its spec. It sees every row, even of a private " +
      "dashboard, and applies none of the page's default filters. Ask again for a total: distinct counts, medians " +
      "and ratios don't add up. `total_rows` counts the groups before `limit`. Read the figures by their `units`.",
    effect: "reads",
    input: {
      slug,
      measures: z.array(z.string()).describe("Empty, to list the members of `by`"),
      by: z.array(z.string()).max(MAX_BY).describe('Dimensions. A date may have a grain: "day:month"').optional(),
      filters: filtersSchema
        .describe('By dimension: { region: { in: ["eu"] } }. `from` and `to` are both included')
        .optional(),
      dataset: z.string().describe("The first by default").optional(),
      sort: z.string().describe('Such as "revenue:desc"').optional(),
      limit: z.int().min(1).max(1000).default(50),
      other: z.boolean().describe("Add the figures of all that `limit` leaves out").optional(),
    },
    async call({ author, askAsReader }, { slug, filters, ...query }) {
      const { refreshed_at, results } = await queryDashboard(author, askAsReader, slug, { filters, queries: [query] });
      return { ...results[0], ...compact({ units: await unitsOf(author, slug, query) }), refreshed_at };
    },
  }),
];
