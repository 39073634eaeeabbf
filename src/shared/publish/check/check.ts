import { type Compiled, compile } from "../../compile/compile.ts";
import { parseSpec } from "../../compile/parse-spec.ts";
import type { Author } from "../../control/context.ts";
import type { IslandSeed } from "../../control/land-seed.ts";
import type { NewVersion, SpecText } from "../../db/dashboards.ts";
import { checkCeilings, islandSize } from "../../island/ceilings.ts";
import { type Problem, Refusal } from "../../problems.ts";
import { webhookProblems } from "../../runs/webhook.ts";
import { type Manifest, SNAPSHOT_FORMAT } from "../../snapshot/manifest.ts";
import type { Snapshot } from "../../snapshot/snapshot.ts";
import { cronLine } from "../../spec/schedule.ts";
import { counted } from "../../words.ts";
import type { Findings } from "../report.ts";
import { measureBody } from "./body-size.ts";
import { loneEntityWarnings } from "./lone-entities.ts";
import { findRollups } from "./rollups.ts";
import { checkRowCounts } from "./seed-rows.ts";
import { type Seed, takeSeeds } from "./seeds.ts";
import { describeStatements, findSource } from "./spec-source.ts";

export interface CheckedSpec {
  version: NewVersion;
  findings: Findings;
  /** The whole data of the in-file tables, from one transaction. */
  seed?: IslandSeed;
}

/** Checks a spec against its source, and writes nothing. Refuses with every problem that it can find. */
export async function checkSpec(author: Author, slug: string, text: SpecText): Promise<CheckedSpec> {
  const { spec, problems: parseProblems, locate } = parseSpec(text.text);
  if (!spec) throw specRefusal(parseProblems);
  const problems = [...parseProblems, ...(await webhookProblems(author.env, spec.source.notify))];
  const refusalWith = (more: Problem[]): Refusal => specRefusal(locate([...problems, ...more]));
  if (spec.slug !== undefined && spec.slug !== slug) {
    const message = `The spec's slug is "${spec.slug}", but it was published as "${slug}". Make them the same.`;
    problems.push({ code: "schema", path: "/slug", message });
  }

  const source = await findSource(author, spec.source.connection);
  if ("problem" in source) throw refusalWith([source.problem, ...compile(spec, { columns: {} }).problems]);
  const { connectionId, delivery, probe } = source;
  const beforeSql = compile(spec, { columns: {}, delivery }).problems;
  if (beforeSql.some(({ code }) => code === "lattice_cells")) throw refusalWith(beforeSql);

  const facts = await describeStatements(source, spec);
  const compiled = compile(spec, facts);
  const { view, extracts } = compiled;
  problems.push(...compiled.problems);

  const runnable = extracts.filter(
    ({ dataset }) => facts.columns[dataset] && !problems.some(({ path }) => spoils(path, dataset)),
  );
  const seeds = await takeSeeds(probe, view, runnable);
  const snapshot = combine(seeds);
  const counts = await checkRowCounts(probe, compiled, snapshot.manifest.datasets);
  const manifest = { ...snapshot.manifest, datasets: counts.tables };
  problems.push(...probe.problems, ...counts.problems, ...seeds.flatMap((seed) => seed.problems));
  problems.push(...checkCeilings(view, manifest, 0));
  if (problems.length > 0) throw refusalWith([]);

  const island = seeds.find((seed) => seed.manifest.datasets.some(({ inFile }) => inFile));
  const rollups = await findRollups(view, facts.statements, extracts, snapshot, probe.open);
  for (const seed of seeds) if (seed !== island) seed.files.clear();
  const bodyBytes = await measureBody(view, island);
  const tooLarge = checkCeilings(view, manifest, bodyBytes);
  if (tooLarge.length > 0) throw refusalWith(tooLarge);

  const loneEntities = await loneEntityWarnings(spec.datasets, facts.statements, probe.open);
  const { rows, bytes } = islandSize(manifest);
  return {
    version: {
      spec: text,
      connectionId,
      view,
      extracts,
      cron: cronLine(spec.source.schedule),
      notify: spec.source.notify ?? null,
    },
    findings: {
      mode_choices: compiled.modeChoices,
      datasets: seededDatasets(compiled, manifest),
      sizes: { island_bytes: bytes, island_rows: rows, body_bytes: bodyBytes },
      warnings: locate([...compiled.warnings, ...loneEntities, ...seeds.flatMap((seed) => seed.warnings)]),
      advisories: locate([...compiled.advisories, ...counts.advisories]),
      rollups,
      obligations: seeds.flatMap((seed) => seed.obligations),
      exposed_columns: compiled.exposedColumns,
    },
    seed: island && {
      files: island.files,
      manifest: island.manifest,
      passed: island.passed,
      warnings: island.warnings,
    },
  };
}

/** Whether a problem there leaves the dataset's extracts unfit to run. */
function spoils(path: string, dataset: string): boolean {
  return ["/source/", `/datasets/${dataset}/`].some((prefix) => `${path}/`.startsWith(prefix));
}

function combine(seeds: Seed[]): Snapshot {
  const holding = (table: string): Snapshot | undefined => seeds.find(({ snapshot }) => snapshot.has(table))?.snapshot;
  return {
    manifest: { format: SNAPSHOT_FORMAT, datasets: seeds.flatMap(({ manifest }) => manifest.datasets) },
    has: (table) => holding(table) !== undefined,
    dataset: (table) => (holding(table) ?? seeds[0].snapshot).dataset(table),
  };
}

function seededDatasets({ modes }: Compiled, { datasets }: Manifest): Findings["datasets"] {
  const rowsOf = (key: string): number =>
    datasets.reduce((sum, each) => sum + (each.dataset === key ? each.rows : 0), 0);
  return Object.fromEntries(Object.entries(modes).map(([key, mode]) => [key, { mode, seed_rows: rowsOf(key) }]));
}

function specRefusal(problems: Problem[]): Refusal {
  const title = `The spec has ${counted(problems.length, "problem")}.`;
  return new Refusal(422, problems[0].code, title, problems);
}
