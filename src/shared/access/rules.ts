import type { View } from "../model/view.ts";

/** What one version asks of its readers. */
export interface Rules {
  /** The link doesn't open it. */
  private: boolean;
  /** The datasets that have a `row_filter`. */
  rowFilters: { dataset: string; dimensions: string[] }[];
  /** Those that say `shared`. */
  shared: string[];
}

export function rulesOf(view: View): Rules {
  const rowFilters = view.datasets.flatMap(({ key, rowFilter }) =>
    rowFilter ? { dataset: key, dimensions: rowFilter } : [],
  );
  const shared = view.datasets.flatMap(({ key, shared }) => (shared ? key : []));
  return { private: view.private === true, rowFilters, shared };
}

/** Those to which every token must give an `in`. */
export function requiredDimensions({ rowFilters }: Rules): string[] {
  return [...new Set(rowFilters.flatMap(({ dimensions }) => dimensions))];
}

export function rowFilterOf({ rowFilters }: Rules, dataset: string): string[] | undefined {
  return rowFilters.find((each) => each.dataset === dataset)?.dimensions;
}

/** Whether `rules` asks anything that `other` doesn't. */
export function asksMore(rules: Rules, other: Rules): boolean {
  return (
    (rules.private && !other.private) ||
    rules.rowFilters.some(({ dataset, dimensions }) =>
      dimensions.some((key) => !rowFilterOf(other, dataset)?.includes(key)),
    )
  );
}
