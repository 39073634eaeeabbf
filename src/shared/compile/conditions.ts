import { bucketStart } from "../model/calendar.ts";
import { compareMembers, memberText, memberValue } from "../model/members.ts";
import type { Filter, Value } from "../model/query.ts";
import type { ValueKind } from "../model/view.ts";
import { quote } from "../suggest.ts";
import type { Findings } from "./findings.ts";
import type { DimensionUse } from "./scope.ts";

const MEMBERS_ARE: Record<ValueKind, string> = {
  text: "text",
  boolean: "true or false",
  number: "numbers",
  date: "dates, written YYYY-MM-DD",
};

/** A member as answers give it. Undefined, with a problem, if it is not of the kind. */
export function toMember(value: Value, kind: ValueKind | undefined, here: Findings): Value | undefined {
  if (value === null || kind === undefined) return value;
  const text = memberText(value, kind);
  if (text === undefined) {
    return here.refuse("schema", `${quote(String(value))} can't be a member: they are ${MEMBERS_ARE[kind]}.`);
  }
  return memberValue(text, kind);
}

export function toBucket(value: Value, { kind, grain, weekStart }: DimensionUse, here: Findings): Value | undefined {
  const member = toMember(value, kind, here);
  if (kind !== "date" || typeof member !== "string") return member;
  const start = bucketStart(member, grain, weekStart);
  return start === member ? member : here.refuse("schema", `A ${grain} is named by its first day. Write ${start}.`);
}

/** A filter that an author wrote, with its values as members of the dimension. */
export function toFilter(written: Filter, dimension: DimensionUse, here: Findings): Filter {
  const { kind } = dimension;
  const filter: Filter = {};
  if (Object.keys(written).length === 0) here.refuse("schema", "This filter is empty. Give it a value, or remove it.");
  for (const list of ["in", "not_in"] as const) {
    const members = written[list]?.map((value, index) => toBucket(value, dimension, here.at(list, index)));
    if (members) filter[list] = members.filter((member) => member !== undefined);
  }
  for (const end of ["from", "to"] as const) {
    const value = written[end];
    if (value === undefined) continue;
    const member = toBucket(value, dimension, here.at(end));
    if (typeof member === "string" || typeof member === "number") filter[end] = member;
    else if (member !== undefined) here.at(end).refuse("schema", 'true and false have no range. Use "in".');
  }
  const [from, to] = [filter.from, filter.to].map((end) => kind && memberText(end ?? null, kind));
  if (kind && from && to && compareMembers(from, to, kind) > 0) {
    here.refuse("schema", `The range from ${quote(from)} to ${quote(to)} holds nothing. Swap its ends.`);
  }
  if (written.contains !== undefined) filter.contains = written.contains;
  return filter;
}

export function namesOneMember({ in: members, from, to }: Filter): boolean {
  return members?.length === 1 || (from !== undefined && from === to);
}
