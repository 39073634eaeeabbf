import type { DatasetView, ValueKind } from "../model/view.ts";
import type { Dataset } from "../snapshot/dataset.ts";
import type { StoredColumn } from "../snapshot/manifest.ts";

/** A column of records, and how it is stored. */
export interface RowColumn {
  name: string;
  kind: ValueKind;
  /** `members` are ids in a dictionary. `standIns` are ids with none: a column that is only counted. */
  stored: "members" | "numbers" | "standIns";
  /** The stored columns that make its value, least significant first. They sort as the values do. */
  parts: string[];
  /** For `numbers`: the decimal places, or null for doubles. */
  scale?: number | null;
}

type Storage = Omit<RowColumn, "name">;

function asIds(data: Dataset, name: string): Storage {
  const { kind, dictionary } = data.ids(name);
  return { ...(dictionary ? { kind, stored: "members" } : { kind: "number", stored: "standIns" }), parts: [name] };
}

function storageOf(data: Dataset, { ids, number, presence }: StoredColumn): Storage | undefined {
  if (number === undefined || presence) return ids === undefined ? undefined : asIds(data, ids);
  const { limbs, scale } = data.number(number);
  return { kind: "number", stored: "numbers", parts: limbs, scale };
}

function columnsOf(
  { dimensions }: DatasetView,
  data: Dataset,
  keeps: (source: StoredColumn, storage: Storage) => boolean,
): RowColumn[] {
  const columns = dimensions.map(({ key }): RowColumn => ({ name: key, ...asIds(data, key) }));
  for (const source of data.manifest.sources.toSorted((a, b) => (a.detail ?? -1) - (b.detail ?? -1))) {
    const storage = storageOf(data, source);
    const namesake = columns.find(({ name }) => name === source.column.toLowerCase());
    // A date dimension may hold only the day of a timestamp that measures read whole.
    if (!storage || namesake?.kind === storage.kind || !keeps(source, storage)) continue;
    columns.push({ name: namesake ? `${source.column}_value` : source.column, ...storage });
  }
  return columns;
}

/** All that a table holds, for a page that has the table itself. */
export function storedColumns(dataset: DatasetView, data: Dataset): RowColumn[] {
  return columnsOf(dataset, data, () => true);
}

/** What a listing shows: the dimensions, the number columns that measures read, and `detail`. `only` narrows the last two. */
export function listedColumns(dataset: DatasetView, data: Dataset, only?: string[]): RowColumn[] {
  return columnsOf(dataset, data, ({ column, detail }, { kind, stored }) => {
    if (only && !only.includes(column)) return false;
    return detail !== undefined || (kind === "number" && stored !== "standIns");
  });
}
