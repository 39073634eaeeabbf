import type { Problem } from "../problems.ts";
import type { ResultColumn } from "../sources/source.ts";
import type { Spec } from "../spec/schema.ts";
import { compileDataset } from "./dataset.ts";
import type { Extract } from "./extract.ts";
import { Findings } from "./findings.ts";
import { chooseMode } from "./modes.ts";
import { compileTiles } from "./tiles.ts";
import { refuseUnsupported } from "./unsupported.ts";
import type { View } from "./view.ts";

export interface SourceFacts {
  /** Each dataset's result columns; undefined where its statement failed. */
  columns: Record<string, ResultColumn[] | undefined>;
}

/** `view` and `extracts` are whole only if there are no problems and every dataset's columns were given. */
export interface Compiled {
  view: View;
  extracts: Extract[];
  problems: Problem[];
  warnings: Problem[];
  advisories: Problem[];
  modeChoices: string[];
  /** By dataset, the columns whose rows a reader can fetch. A served dataset gives only figures. */
  exposedColumns: Record<string, string[]>;
}

export function compile(spec: Spec, facts: SourceFacts): Compiled {
  const findings = new Findings();
  refuseUnsupported(spec, findings);

  const { connection, timezone = "UTC", week_start: weekStart = "monday" } = spec.source;
  const columnsOf = new Map(Object.entries(facts.columns));
  const declared = Object.entries(spec.datasets);
  const modeChoices = declared.map(([key, dataset]) =>
    chooseMode(key, dataset, connection, findings.at("datasets", key)),
  );
  const datasets = declared.map(([key, dataset]) =>
    compileDataset(key, dataset, { columns: columnsOf.get(key), timezone, weekStart }, findings.at("datasets", key)),
  );
  const scopes = datasets.map(({ scope }) => scope);
  const { accent, font, density, mode } = spec.theme ?? {};

  const view: View = {
    title: spec.title,
    description: spec.description,
    locale: spec.locale ?? "en-US",
    timezone,
    weekStart,
    layout: { maxWidth: spec.layout?.max_width },
    theme: { accent, font, density, mode },
    datasets: datasets.map((dataset) => dataset.view),
    tiles: compileTiles(spec.tiles ?? [], scopes, findings.at("tiles")),
  };
  return {
    view,
    extracts: datasets.map(({ extract }) => extract),
    problems: findings.problems,
    warnings: findings.warnings,
    advisories: [],
    modeChoices,
    exposedColumns: {},
  };
}
