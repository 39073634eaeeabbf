import { compareMembers } from "../../model/members.ts";
import type { MemberTile } from "../../model/plot-view.ts";
import type { Query, Result, Value } from "../../model/query.ts";
import { datasetOf, type Field, measureOf } from "../fields.ts";
import { lifted } from "../query-filters.ts";
import { isCut } from "../results.ts";
import { sameMember } from "../selection.ts";
import type { PageContext } from "../tile.ts";

/** As many as the palette can tell apart. */
export const MAX_SERIES = 10;

/** The members that own a colour: the largest under no filter. A sum or count ranks them if there is one, being cheap. */
export function paletteQuery({ dataset, measures }: MemberTile, name: string, page: PageContext): Query {
  const own = measureOf(page.view, measures[0], dataset);
  const cheap = [own, ...datasetOf(page.view, dataset).measures].find(
    ({ formula }) => formula.op === "aggregate" && ["sum", "count"].includes(formula.agg) && !formula.stock,
  );
  const filters = lifted(page.filters);
  return { dataset, by: [name], measures: [], filters, sort: `${(cheap ?? own).key}:desc`, limit: MAX_SERIES };
}

export function inMemberOrder(members: Value[], { domains = [], kind }: Field): Value[] {
  const place = (member: Value): number => {
    const declared = domains.findIndex((each) => sameMember(each, member));
    return declared >= 0 ? declared : domains.length + Number(member === null);
  };
  return members.toSorted((a, b) => place(a) - place(b) || compareMembers(String(a), String(b), kind));
}

function ownersOf(field: Field, palette: Result): Value[] {
  const largest = palette.rows.map((row) => row[field.key]);
  if (isCut(palette)) return largest;
  // A declared member keeps its colour from the day that it first has records.
  const { domains = [] } = field;
  const all = [...domains, ...largest.filter((member) => !domains.some((each) => sameMember(each, member)))];
  return inMemberOrder(all.length <= MAX_SERIES ? all : largest, field);
}

/**
 * Custom properties of the theme. A member that owns no colour borrows one that is not on show. If none is left it is
 * grey, since a repeated colour would pass for the other member's.
 */
export function colorsOf(members: Value[], field: Field, palette: Result): string[] {
  const owners = ownersOf(field, palette);
  const owned = members.map((member) => owners.findIndex((owner) => sameMember(owner, member)));
  const free = Array.from({ length: MAX_SERIES }, (_, place) => place).filter((place) => !owned.includes(place));
  return owned.map((place) => {
    const own = place >= 0 ? place : free.pop();
    return own === undefined ? "other" : `series-${own}`;
  });
}
