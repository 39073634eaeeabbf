import { bucketStart } from "../../model/calendar.ts";
import { memberText, memberValue } from "../../model/members.ts";
import type { Value } from "../../model/query.ts";
import type { Weekday } from "../../model/view.ts";
import type { Dataset } from "../../snapshot/dataset.ts";
import type { Level } from "../plan.ts";
import type { Bucketing } from "../scan/visit.ts";

/** One `by` of a query. Its members are numbered from 0, and are the dimension's ids unless there is a grain. */
export interface Axis extends Bucketing {
  /** NULL included, if there is one. */
  size: number;
  nullMember: number;
  /** Sorts as members stand: `domains` first, the rest ascending, NULL last. */
  position(member: number): number;
  /** Positions ascend as the members do. */
  isAscending: boolean;
  values(members: number[]): Promise<Value[]>;
}

export async function axisOf(data: Dataset, { dimension, grain }: Level, weekStart: Weekday): Promise<Axis> {
  const { key, domains = [] } = dimension;
  const { size, hasNull, kind } = data.ids(key);
  const dictionary = data.dictionary(key);

  if (grain) {
    const { buckets, starts } = await data.cached(`buckets/${key}/${grain}/${weekStart}`, async () => {
      const value = { buckets: new Int32Array(size + 1), starts: [] as string[] };
      await dictionary.forEach((day, id) => {
        const start = bucketStart(day.text(), grain, weekStart);
        if (start !== value.starts.at(-1)) value.starts.push(start);
        value.buckets[id] = value.starts.length - 1;
      });
      value.buckets[size] = value.starts.length;
      return { value, bytes: value.buckets.byteLength + 40 * value.starts.length };
    });
    return {
      dimension: key,
      size: starts.length + Number(hasNull),
      nullMember: starts.length,
      buckets,
      grain: `${grain}/${weekStart}`,
      position: (member) => member,
      isAscending: true,
      values: async (members) => members.map((member) => starts[member] ?? null),
    };
  }

  const declared = new Map<number, number>();
  for (const [index, value] of domains.entries()) {
    const text = memberText(value, kind);
    const { from, to } = text === undefined ? { from: 0, to: 0 } : await dictionary.locate(text);
    if (to > from && !declared.has(from)) declared.set(from, index - domains.length);
  }
  return {
    dimension: key,
    size: size + Number(hasNull),
    nullMember: size,
    position: (member) => declared.get(member) ?? member,
    isAscending: declared.size === 0,
    async values(members: number[]): Promise<Value[]> {
      const texts = await dictionary.texts(members);
      return members.map((member) => (member === size ? null : memberValue(texts.get(member) as string, kind)));
    },
  };
}

/** How many combinations of members there are, whether or not records have them. */
export function keySpace(axes: Axis[]): number {
  return axes.reduce((keys, axis) => keys * axis.size, 1);
}
