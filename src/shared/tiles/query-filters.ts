import { bucketStart, splitGrain } from "../model/calendar.ts";
import { memberText } from "../model/members.ts";
import type { Filter, Filters, Value } from "../model/query.ts";
import type { Field } from "./fields.ts";
import { entryOf } from "./selection.ts";
import type { PageContext } from "./tile.ts";

/** A query's filter replaces all of the page's on that dimension, at any grain, so those are carried along. */
export function amended(filters: Filters, name: string, amend: (filter: Filter) => Filter): Filters {
  const { key } = splitGrain(name);
  const kept = Object.entries(filters).filter(([other]) => splitGrain(other).key === key);
  return { ...Object.fromEntries(kept), [name]: amend(entryOf(filters, name) ?? {}) };
}

/** Keeps only these members of each field, and of them only those that the page's filters let through. */
export function narrowedTo(choices: { field: Field; members: Value[] }[], page: PageContext): Filters {
  const narrowed: Filters = {};
  for (const { field, members } of choices) {
    const spelled = (member: Value): string | undefined => {
      const text = memberText(member, field.kind);
      return text && bucketStart(text, field.grain, page.view.weekStart);
    };
    const narrow = (filter: Filter): Filter => {
      const passing = filter.in && new Set(filter.in.map(spelled));
      return { ...filter, in: members.filter((member) => passing?.has(spelled(member)) ?? true) };
    };
    Object.assign(narrowed, amended({ ...page.filters, ...narrowed }, field.name, narrow));
  }
  return narrowed;
}

/** Lifts each of these filters. */
export function lifted(filters: Record<string, unknown>): Filters {
  return Object.fromEntries(Object.keys(filters).map((name) => [name, {}]));
}
