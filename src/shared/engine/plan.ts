import { splitGrain } from "../model/calendar.ts";
import { memberText } from "../model/members.ts";
import {
  type Filter,
  type Filters,
  GRAINS,
  type Grain,
  type Grant,
  MAX_LIMIT,
  type PageQuery,
  type Query,
} from "../model/query.ts";
import type { DatasetView, DimensionView, MeasureView, View } from "../model/view.ts";
import { type Refusal, refusal } from "../problems.ts";

export interface Level {
  dimension: DimensionView;
  /** Absent for the dimension's own members. */
  grain?: Exclude<Grain, "day">;
}

export interface Condition extends Level {
  filter: Filter;
}

export type Sort = { descending: boolean } & ({ measure: MeasureView } | { level: number });

/** A query whose names are resolved and whose values are known to fit. */
export interface QueryPlan {
  dataset: DatasetView;
  granted: Condition[];
  conditions: Condition[];
  /** The query's own, as written. Equal ones give equal `conditions`. */
  ownFilters: Filters;
  ignoredFilters: string[];
  by: Level[];
  measures: MeasureView[];
  sort?: Sort;
  limit: number;
  other: boolean;
  /** By the places of the earlier queries. */
  within: { query: number; other: boolean }[];
}

function undeclared(what: string, name: string, known: { key: string }[], path: string): Refusal {
  const keys = [...new Set(known.map(({ key }) => key))].join(", ");
  return refusal(400, "reference", `There is no ${what} ${JSON.stringify(name)}. There are: ${keys}.`, path);
}

function find<T extends { key: string }>(what: string, name: string, known: T[], path: string): T {
  const item = known.find(({ key }) => key === name);
  if (!item) throw undeclared(what, name, known, path);
  return item;
}

function levelOf(name: string, dataset: DatasetView, path: string): Level {
  const { key, grain: written } = splitGrain(name);
  const dimension = find("dimension", key, dataset.dimensions, path);
  if (written === undefined) return { dimension };
  const grain = GRAINS.find((each) => each === written);
  if (dimension.kind !== "date") throw refusal(400, "reference", `"${key}" is not a date, so it has no grains.`, path);
  if (!grain) throw refusal(400, "reference", `A grain is one of: ${GRAINS.join(", ")}.`, path);
  return grain === "day" ? { dimension } : { dimension, grain };
}

const SPELLED = { text: "text", number: "a number", date: "a date, written YYYY-MM-DD", boolean: "true or false" };

/** The filters that reach a dataset. Those on dimensions that it lacks are left out. */
export function conditionsOf(filters: Filters, dataset: DatasetView, path: string): Condition[] {
  return Object.entries(filters)
    .filter(([name]) => hasDimension(dataset, name))
    .map(([name, filter]) => {
      const level = levelOf(name, dataset, `${path}/${name}`);
      const { key, kind } = level.dimension;
      const named = [...(filter.in ?? []), ...(filter.not_in ?? []), filter.from ?? null, filter.to ?? null];
      const unfit = named.find((value) => value !== null && memberText(value, kind) === undefined);
      if (unfit !== undefined) {
        const message = `A value of "${key}" is ${SPELLED[kind]}, and ${JSON.stringify(unfit).slice(0, 60)} is not.`;
        throw refusal(400, "schema", message, `${path}/${name}`);
      }
      return { ...level, filter };
    });
}

export function hasDimension(dataset: DatasetView, name: string): boolean {
  const { key } = splitGrain(name);
  return dataset.dimensions.some((dimension) => dimension.key === key);
}

export function checkDeclared(filters: Filters, view: View, path: string): void {
  const name = Object.keys(filters).find((each) => !view.datasets.some((dataset) => hasDimension(dataset, each)));
  if (name === undefined) return;
  throw undeclared(
    "dimension",
    name,
    view.datasets.flatMap(({ dimensions }) => dimensions),
    `${path}/${name}`,
  );
}

function sortOf(text: string, dataset: DatasetView, by: Level[], path: string): Sort {
  const [, name, direction] = /^(.*?)(?::(asc|desc))?$/s.exec(text) as RegExpExecArray;
  const descending = direction === "desc";
  const measure = dataset.measures.find(({ key }) => key === name);
  if (measure) return { measure, descending };
  const dimensions = by.map(({ dimension }) => dimension);
  if (!dimensions.some(({ key }) => key === splitGrain(name).key)) {
    throw undeclared("measure or grouped dimension", name, [...dataset.measures, ...dimensions], path);
  }
  return { level: dimensions.indexOf(levelOf(name, dataset, path).dimension), descending };
}

/** Resolves a request against the view, with no I/O. What is wrong with it is a 400. */
export function planQueries(view: View, grant: Grant, page: PageQuery): QueryPlan[] {
  const pageFilters = page.filters ?? {};
  checkDeclared(pageFilters, view, "/filters");
  const pageConditions = new Map(view.datasets.map((each) => [each, conditionsOf(pageFilters, each, "/filters")]));

  return page.queries.map(({ filters = {}, ...query }: Query, index): QueryPlan => {
    const path = `/queries/${index}`;
    checkDeclared(filters, view, `${path}/filters`);
    const dataset = find("dataset", query.dataset ?? view.datasets[0].key, view.datasets, `${path}/dataset`);
    const replaced = new Set(Object.keys(filters).map((name) => splitGrain(name).key));
    const kept = Object.entries(pageFilters).filter(([name]) => !replaced.has(splitGrain(name).key));

    const by = (query.by ?? []).map((name, at) => levelOf(name, dataset, `${path}/by/${at}`));
    if (new Set(by.map(({ dimension }) => dimension)).size < by.length) {
      throw refusal(400, "schema", "A dimension can stand in `by` only once.", `${path}/by`);
    }
    return {
      dataset,
      granted: conditionsOf(grant.filters, dataset, ""),
      conditions: [
        ...(pageConditions.get(dataset) ?? []).filter(({ dimension }) => !replaced.has(dimension.key)),
        ...conditionsOf(filters, dataset, `${path}/filters`),
      ],
      ownFilters: filters,
      ignoredFilters: [...kept, ...Object.entries(filters)]
        .filter(([name, filter]) => !hasDimension(dataset, name) && restricts(filter))
        .map(([name]) => name),
      by,
      measures: (query.measures ?? []).map((name, at) =>
        find("measure", name, dataset.measures, `${path}/measures/${at}`),
      ),
      sort: query.sort === undefined ? undefined : sortOf(query.sort, dataset, by, `${path}/sort`),
      limit: query.limit ?? MAX_LIMIT,
      other: query.other ?? false,
      within: (query.within ?? []).map(({ back, other = false }, at) => {
        const earlier = page.queries[index - back];
        if (
          earlier?.by?.length !== 1 ||
          earlier.within?.length ||
          (earlier.dataset ?? view.datasets[0].key) !== dataset.key
        ) {
          const message = "`back` must lead to an earlier query on the same dataset, with one `by` and no `within`.";
          throw refusal(400, "reference", message, `${path}/within/${at}`);
        }
        return { query: index - back, other };
      }),
    };
  });
}

export function restricts(filter: Filter): boolean {
  return Object.values(filter).some((condition) => condition !== undefined);
}
