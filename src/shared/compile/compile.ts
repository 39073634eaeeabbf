import type { StatementFacts } from "../lineage/facts.ts";
import { exposuresOf } from "../model/exposure.ts";
import type { Extract } from "../model/extract.ts";
import type { View } from "../model/view.ts";
import type { Problem } from "../problems.ts";
import type { Dialect } from "../sources/dialect.ts";
import type { ResultColumn } from "../sources/source.ts";
import type { Spec } from "../spec/schema.ts";
import { withAccess } from "./access.ts";
import { compileDataset } from "./dataset.ts";
import { checkDelivery, type Delivery } from "./delivery.ts";
import { Findings } from "./findings.ts";
import { materialise } from "./modes/materialise.ts";
import type { Mode } from "./modes/shipping.ts";
import { withMoments } from "./moments.ts";
import { checkStockUse } from "./stocks.ts";
import { compileLook } from "./tiles/custom.ts";
import { checkDrills } from "./tiles/drill.ts";
import { compileTiles } from "./tiles/tiles.ts";

export interface SourceFacts {
  /** Each dataset's result columns; undefined where its statement failed or was not run. */
  columns: Record<string, ResultColumn[] | undefined>;
  statements?: Record<string, StatementFacts | undefined>;
  /** These two are absent where the connection is not known, and then nothing is said about modes. */
  delivery?: Delivery;
  dialect?: Dialect;
}

/** `view` and `extracts` are whole only if there are no problems and every dataset's columns were given. */
export interface Compiled {
  view: View;
  extracts: Extract[];
  problems: Problem[];
  warnings: Problem[];
  advisories: Problem[];
  modes: Record<string, Mode>;
  modeChoices: string[];
  /** By dataset, the columns whose rows a reader can get. Only `rows` and `hybrid` have any. */
  exposedColumns: Record<string, string[]>;
}

export function compile(spec: Spec, facts: SourceFacts): Compiled {
  const findings = new Findings();
  const atDatasets = findings.at("datasets");
  if (facts.delivery) checkDelivery(spec.datasets, facts.delivery, atDatasets);

  const { timezone = "UTC", week_start: weekStart = "monday" } = spec.source;
  // A dataset may be called `constructor`, so a plain look-up won't do.
  const columnsOf = new Map(Object.entries(facts.columns));
  const statementOf = new Map(Object.entries(facts.statements ?? {}));
  const records = Object.entries(spec.datasets).map(([key, dataset]) => {
    const setting = { columns: columnsOf.get(key), statement: statementOf.get(key), timezone, weekStart };
    return compileDataset(key, dataset, setting, atDatasets.at(key));
  });
  const scopes = records.map(({ scope }) => scope);
  const tiles = spec.look
    ? [compileLook(spec.look.html, scopes)]
    : compileTiles(spec.tiles ?? [], scopes, findings.at("tiles"));
  const { accent, font, density, mode, css } = spec.theme ?? {};

  const draft: View = {
    title: spec.title,
    description: spec.description,
    locale: spec.locale ?? "en-US",
    timezone,
    weekStart,
    layout: { maxWidth: spec.layout?.max_width },
    theme: { accent, font, density, mode, css },
    datasets: records.map((dataset) => dataset.view),
    tiles,
  };
  const datasets = records.map((dataset) => materialise(dataset, draft, facts, atDatasets.at(dataset.view.key)));
  const shipped = datasets.map(({ view }, index) => withMoments(view, records[index], timezone));
  const view = withAccess(spec, { ...draft, datasets: shipped }, findings);
  checkDrills(spec, view, findings);
  checkStockUse(spec, view, findings);

  const extracts = datasets.flatMap((dataset) => dataset.extracts);
  return {
    view,
    extracts,
    problems: findings.problems,
    warnings: findings.warnings,
    advisories: findings.advisories,
    modes: Object.fromEntries(datasets.map(({ view, mode }) => [view.key, mode])),
    modeChoices: datasets.map(({ view, mode, reason }) => `${view.key} -> ${mode}: ${reason}`),
    exposedColumns: Object.fromEntries(exposuresOf(view, extracts).map(({ dataset, columns }) => [dataset, columns])),
  };
}
