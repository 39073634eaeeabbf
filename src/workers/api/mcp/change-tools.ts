import { z } from "zod";
import type { Author } from "../../../shared/control/context.ts";
import { deleteDashboard, listRuns, refreshDashboard } from "../../../shared/operations/dashboards.ts";
import { restoreVersion } from "../../../shared/operations/versions.ts";
import { isOpen, runBefore } from "../../../shared/operations/waiting.ts";
import { type PublishOptions, publish } from "../../../shared/publish/publish.ts";
import type { Report } from "../../../shared/publish/report.ts";
import { slugParams } from "../dashboard-schemas.ts";
import { versionNumber } from "./dashboard-tools.ts";
import { EXAMPLE } from "./guide.ts";
import { DEFAULT_WAIT_SECONDS, describeRun, settledSummary, waitSeconds, waitWhile } from "./runs.ts";
import { compact, Failed, tool } from "./tool.ts";

const { slug } = slugParams.shape;
const wait_seconds = waitSeconds.default(DEFAULT_WAIT_SECONDS);
const expected_version = versionNumber.describe("Refuse unless this is still the newest version").optional();
const publishing = z.object({
  dry_run: z.boolean().describe("Check it against the source, and change nothing").optional(),
  expected_version,
  wait_seconds,
});

type Publishing = z.infer<typeof publishing>;

function optionsOf({ dry_run, expected_version }: Partial<Publishing>): PublishOptions {
  if (expected_version === undefined) return { dryRun: dry_run };
  return { dryRun: dry_run, expected: expected_version === 0 ? "none" : [expected_version] };
}

async function outcome(author: Author, report: Report, { dry_run, wait_seconds }: Publishing): Promise<object> {
  const { slug, version, url, datasets, warnings, advisories, rollups, obligations, exposed_columns } = report;
  const findings = compact({ datasets, warnings, advisories, rollups, obligations, exposed_columns });
  if (dry_run) return { slug, dry_run, would_be_version: version, ...findings };
  const status = await settledSummary(author, slug, wait_seconds);
  const { state, live_version, last_run } = status;
  const answer = { slug, version, url, state, live_version, last_run: describeRun(last_run), ...findings };
  if (live_version === version || runBefore(version, status)) return answer;
  return new Failed({ error: `Version ${version} is saved, but readers don't see it.`, ...answer });
}

export const changeTools = [
  tool({
    name: "publish_dashboard",
    title: "Publish a dashboard",
    description:
      "Checks a spec against its source, makes it the newest version of `slug`, and waits for its data. " +
      "The link stays the same. A refusal lists every problem with its line, and changes nothing. " +
      `The resource islet://guide explains the format. For example:\n\n${EXAMPLE}`,
    effect: "replaces",
    input: {
      slug,
      spec: z
        .string()
        .refine((text) => !/[\0\p{Cs}]/u.test(text), "A spec holds no NUL and no lone surrogate")
        .describe("The whole spec, as YAML text"),
      ...publishing.shape,
      expected_version: z
        .union([z.literal(0), versionNumber])
        .describe("Refuse unless this is still the newest version. 0 for a new dashboard, so that none is replaced")
        .optional(),
    },
    async call({ author }, input) {
      const spec = { text: input.spec, mediaType: "application/yaml" };
      return outcome(author, await publish(author, input.slug, spec, optionsOf(input)), input);
    },
  }),
  tool({
    name: "restore_version",
    title: "Restore a version",
    description: "Publishes an earlier version's spec again, as a new version, and waits for its data.",
    effect: "replaces",
    input: { slug, version: versionNumber, ...publishing.shape },
    async call({ author }, input) {
      return outcome(author, await restoreVersion(author, input.slug, input.version, optionsOf(input)), input);
    },
  }),
  tool({
    name: "refresh_dashboard",
    title: "Refresh a dashboard",
    description: "Reads the source again, and waits for the run. The new figures replace those that readers see.",
    effect: "replaces",
    input: {
      slug,
      force: z.boolean().default(false).describe("Land the data although a check fails. Ask the user first"),
      wait_seconds,
    },
    async call({ author }, { slug, force, wait_seconds }) {
      const id = await refreshDashboard(author, slug, force);
      const run = await waitWhile(
        async () => (await listRuns(author, slug)).find((each) => each.id === id),
        isOpen,
        wait_seconds,
      );
      const answer = { run: id, ...describeRun(run) };
      if (run?.status === "landed" || isOpen(run)) return answer;
      return new Failed({ error: "This run did not change the figures.", ...answer });
    },
  }),
  tool({
    name: "delete_dashboard",
    title: "Delete a dashboard",
    description: "Deletes a dashboard with its link and all its versions, for good.",
    effect: "deletes",
    input: { slug, expected_version },
    async call({ author }, input) {
      await deleteDashboard(author, input.slug, optionsOf(input).expected);
      return { slug: input.slug, deleted: true };
    },
  }),
];
