import { checkDeclared, conditionsOf, hasDimension } from "../engine/plan.ts";
import type { Filters } from "../model/query.ts";
import type { DatasetView, View } from "../model/view.ts";
import { type Problem, Refusal } from "../problems.ts";
import { type Rules, requiredDimensions, rowFilterOf, rulesOf } from "./rules.ts";
import type { Claims, Miss } from "./viewer-token.ts";

export function missingFilters(rules: Rules, filters: Filters): Problem[] {
  return requiredDimensions(rules)
    .filter((key) => !filters[key]?.in?.length)
    .map((key) => ({
      code: "row_filter",
      path: `/filters/${key}`,
      message: `"${key}" is a row_filter, so a token must name its members: {"${key}": {"in": [...]}}.`,
    }));
}

/** Why a token with these filters can't open this version. */
export function misfits(view: View, filters: Filters): Problem[] {
  const inFile = view.datasets.find((dataset) => dataset.inFile);
  if (inFile && Object.keys(filters).length > 0) {
    const cause = `The data of "${inFile.key}" travels in the page, where a reader could lift any filter.`;
    return [{ code: "needs_served", path: "/filters", message: `${cause} Use a served connection.` }];
  }
  try {
    checkDeclared(filters, view, "/filters");
    for (const dataset of view.datasets) conditionsOf(filters, dataset, "/filters");
  } catch (error) {
    if (error instanceof Refusal) return error.problems;
    throw error;
  }
  return missingFilters(rulesOf(view), filters);
}

function isRuled({ rowFilter, shared }: DatasetView): boolean {
  return rowFilter !== undefined || shared === true;
}

/** Where a dataset lacks a filter's dimension, unless it is shared, or has a `row_filter` and that is another's. */
export function missesOf(view: View, filters: Filters): Miss[] {
  const required = requiredDimensions(rulesOf(view));
  return view.datasets.flatMap((dataset) =>
    Object.keys(filters)
      .filter((name) => !dataset.shared && !hasDimension(dataset, name))
      .filter((name) => !(dataset.rowFilter && required.includes(name)))
      .map((name): Miss => [name, dataset.key]),
  );
}

/** Whether the live version, which may be later or earlier than the token, shows no more than the token was meant to. */
export function fits(view: View, { filters, misses = [] }: Claims): boolean {
  const told = misses.map(String);
  return misfits(view, filters).length === 0 && missesOf(view, filters).every((miss) => told.includes(String(miss)));
}

/**
 * Whether an older version's data can be cut as the newest version asks. A dataset that the newest shares may have
 * held other rows before, so its own version must have said who sees it. One that the newest lacks may have been
 * renamed, or dropped for showing too much.
 */
export function canEnforce({ datasets }: View, newest: Rules): boolean {
  return datasets.every((dataset) => {
    const keepsItsRule = isRuled(dataset) && newest.shared.includes(dataset.key);
    const needed = rowFilterOf(newest, dataset.key) ?? (keepsItsRule ? [] : requiredDimensions(newest));
    return needed.every((key) => hasDimension(dataset, key));
  });
}
