import { compile } from "../compile/compile.ts";
import type { View } from "../compile/view.ts";
import { connectionUrl, findConnection, listConnections, SELF } from "../db/connections.ts";
import type { NewVersion, SpecText } from "../db/dashboards.ts";
import { renderPage } from "../page/render.ts";
import { type Problem, Refusal } from "../problems.ts";
import { openPostgres } from "../sources/postgres.ts";
import type { ResultColumn } from "../sources/source.ts";
import { parseSpec } from "../spec/parse.ts";
import { cronLine } from "../spec/schedule.ts";
import type { Author } from "./context.ts";
import { CONNECTION_PATH, Probe, SEED_ROWS, type Seed, sqlPath } from "./probe.ts";
import type { Findings } from "./report.ts";

const MAX_BODY_BYTES = 5 * 2 ** 20;

/** Checks a spec against its source, and writes nothing. Refuses with every problem that it can find. */
export async function checkSpec(
  author: Author,
  slug: string,
  text: SpecText,
): Promise<{ version: NewVersion; findings: Findings }> {
  const { spec, problems: parseProblems, locate } = parseSpec(text.text);
  if (!spec) throw specRefusal(parseProblems);
  const problems = [...parseProblems];
  if (spec.slug !== undefined && spec.slug !== slug) {
    const message = `The spec's slug is "${spec.slug}", but it was published as "${slug}". Make them the same.`;
    problems.push({ code: "schema", path: "/slug", message });
  }

  const connectionId = await resolveConnection(author, spec.source.connection);
  const probe = connectionId ? await probeOf(author, connectionId) : undefined;
  if (!connectionId) problems.push(await unknownConnection(author, spec.source.connection));

  const columns: Record<string, ResultColumn[] | undefined> = {};
  for (const [key, { sql }] of Object.entries(spec.datasets)) columns[key] = await probe?.describe(key, sql);
  const compiled = compile(spec, { columns });
  const { view, extracts } = compiled;
  problems.push(...compiled.problems);

  const seeds = new Map<string, Seed>();
  for (const extract of extracts) {
    if (!columns[extract.dataset] || problems.some(({ path }) => spoils(path, extract.dataset))) continue;
    const seed = await probe?.seed(view, extract);
    if (seed) seeds.set(extract.dataset, seed);
  }
  problems.push(...(probe?.problems ?? []));
  if (problems.length > 0 || !connectionId) throw specRefusal(locate(problems));

  const bodyBytes = pageBytes(view);
  if (bodyBytes > MAX_BODY_BYTES) throw specRefusal(locate([pageTooLarge(bodyBytes)]));

  const seeded = [...seeds];
  return {
    version: { spec: text, connectionId, view, extracts, cron: cronLine(spec.source.schedule) },
    findings: {
      mode_choices: compiled.modeChoices,
      datasets: Object.fromEntries(seeded.map(([key, { rows }]) => [key, { mode: "resolved", seed_rows: rows }])),
      sizes: { island_bytes: 0, island_rows: 0, body_bytes: bodyBytes },
      warnings: locate([...compiled.warnings, ...seeded.flatMap(([, seed]) => seed.warnings)]),
      advisories: locate([
        ...compiled.advisories,
        ...seeded.flatMap(([key, seed]) => (seed.sampled ? sampled(key) : [])),
      ]),
      rollups: [],
      obligations: [],
      exposed_columns: compiled.exposedColumns,
    },
  };
}

async function resolveConnection({ db, workspaceId }: Author, nameOrId: string): Promise<string | undefined> {
  return nameOrId === SELF ? SELF : (await findConnection(db, workspaceId, nameOrId))?.id;
}

async function probeOf(author: Author, connectionId: string): Promise<Probe> {
  const url = await connectionUrl(author.env, connectionId);
  return new Probe(() => openPostgres(url));
}

async function unknownConnection({ db, workspaceId }: Author, name: string): Promise<Problem> {
  const names = [SELF, ...(await listConnections(db, workspaceId)).map((connection) => connection.name)];
  const fault = name === "uploads" ? "Uploads are not available yet" : `There is no connection "${name}"`;
  const message = `${fault}. Use one of ${names.join(", ")}, or add a connection with POST /v1/connections.`;
  return { code: "reference", path: CONNECTION_PATH, message };
}

/** Whether a problem there leaves the dataset's extract unfit to run. */
function spoils(path: string, dataset: string): boolean {
  return ["/source/", `/datasets/${dataset}/`].some((prefix) => `${path}/`.startsWith(prefix));
}

function pageBytes(view: View): number {
  const page = renderPage({ view, status: { state: "ready", snapshot: null, refreshed_at: null, stale: false } });
  return new TextEncoder().encode(page).length;
}

function pageTooLarge(bytes: number): Problem {
  const message = `The page would be ${bytes} bytes, over the limit of ${MAX_BODY_BYTES}. Shorten its text.`;
  return { code: "body_bytes", path: "/tiles", message };
}

function sampled(dataset: string): Problem {
  const rows = SEED_ROWS.toLocaleString("en-US");
  const message = `Only the first ${rows} rows were checked. The refresh reads and checks them all.`;
  return { code: "seed_sampled", path: sqlPath(dataset), message };
}

function specRefusal(problems: Problem[]): Refusal {
  const title = `The spec has ${problems.length} ${problems.length === 1 ? "problem" : "problems"}.`;
  return new Refusal(422, problems[0].code, title, problems);
}
