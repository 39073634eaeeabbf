import { setBits } from "../bits.ts";
import { addBuckets, bucketStart, isDay } from "../model/calendar.ts";
import { memberText, memberValue } from "../model/members.ts";
import type { Filter, Value } from "../model/query.ts";
import type { DimensionView, Stock, Weekday } from "../model/view.ts";
import type { Dataset } from "../snapshot/dataset.ts";
import type { Dictionary } from "../snapshot/dictionary.ts";
import { type Meter, WORK_PER_MEMBER } from "./budgets.ts";
import { type Axis, axisOf } from "./groups/axis.ts";
import { containing, MemberSearch } from "./member-search.ts";
import { choosePeriods, followsDomains } from "./periods.ts";
import { type Condition, restricts } from "./plan.ts";
import type { Matcher, Scope } from "./scan/visit.ts";
import type { Stack } from "./workspace.ts";

function matcherOf(dimension: string, bits: Int32Array): Matcher {
  const first = bits.findIndex((word) => word !== 0);
  if (first < 0) return { dimension, bits, least: Number.POSITIVE_INFINITY, greatest: -1 };
  const last = bits.findLastIndex((word) => word !== 0);
  const least = 32 * first + 31 - Math.clz32(bits[first] & -bits[first]);
  return { dimension, bits, least, greatest: 32 * last + 31 - Math.clz32(bits[last]) };
}

/** Turns a request's filters into sets of ids. Equal filters give the same object, which lets visits share work. */
export class Scopes {
  private readonly filterIds = new Map<Filter, number>();
  private readonly filterTexts = new Map<string, number>();
  private readonly matchers = new Map<string, Matcher | undefined>();
  private readonly scopes = new Map<string, Scope>();
  private readonly periods: {
    within: Scope;
    dimension: string;
    reads: string;
    axis?: Axis;
    scope: Scope;
    period: Value;
  }[] = [];

  constructor(
    private readonly weekStart: Weekday,
    private readonly stack: Stack,
    private readonly meter: Meter,
  ) {}

  async of(data: Dataset, conditions: Condition[]): Promise<Scope> {
    const matchers = new Map<string, Matcher>();
    for (const condition of conditions.filter(({ filter }) => restricts(filter))) {
      const key = `${data.manifest.table} ${condition.dimension.key} ${condition.grain} ${this.idOf(condition.filter)}`;
      if (!this.matchers.has(key)) this.matchers.set(key, await this.match(data, condition));
      const matcher = this.matchers.get(key);
      if (matcher) matchers.set(key, matcher);
    }
    const key = [data.manifest.table, ...[...matchers.keys()].sort()].join();
    const scope = this.scopes.get(key) ?? { data, matchers: [...matchers.values()] };
    this.scopes.set(key, scope);
    return scope;
  }

  /**
   * Narrows a scope to the last or first member of a dimension that passes its filters on that dimension: one for
   * each bucket of `axis`, or one in all, which is then returned. With `among`, only its members are periods.
   */
  async atPeriod(
    scope: Scope,
    period: DimensionView,
    reads: Stock["reads"],
    axis?: Axis,
    among?: Int32Array,
  ): Promise<{ scope: Scope; period: Value }> {
    const dimension = period.key;
    const known = this.periods.find(
      (each) => each.within === scope && each.dimension === dimension && each.reads === reads && each.axis === axis,
    );
    if (known) return known;
    const { data, matchers } = scope;
    const { size, kind } = data.ids(dimension);
    this.meter.chargeWork(size);
    const own = matchers.filter((matcher) => matcher.dimension === dimension);
    const bits = this.newBits(size);
    const { position } = await axisOf(
      data,
      { dimension: followsDomains(period) ? period : { ...period, domains: [] } },
      this.weekStart,
    );
    let chosen = Number.NaN;
    const passing = [...own.map((matcher) => matcher.bits), ...(among ? [among] : [])];
    choosePeriods(size, passing, { reads, position, axis }, (id) => {
      bits[id >> 5] |= 1 << id;
      chosen = id;
    });
    const text = (await data.dictionary(dimension).texts([chosen])).get(chosen);
    const narrowed = {
      data,
      matchers: [matcherOf(dimension, bits), ...matchers.filter((matcher) => !own.includes(matcher))],
    };
    const found = {
      within: scope,
      dimension,
      reads,
      axis,
      scope: narrowed,
      period: text === undefined ? null : memberValue(text, kind),
    };
    this.periods.push(found);
    return found;
  }

  /** With room for NULL's bit. */
  private newBits(size: number): Int32Array {
    return this.stack.ints(((size + 1) >> 5) + 1);
  }

  /** The page's filters are the same objects in every query, and may be long, so each is spelled out once. */
  private idOf(filter: Filter): number {
    let id = this.filterIds.get(filter);
    if (id === undefined) {
      const text = JSON.stringify(filter);
      id = this.filterTexts.get(text) ?? this.filterTexts.size;
      this.filterTexts.set(text, id);
      this.filterIds.set(filter, id);
    }
    return id;
  }

  /** Undefined if every record passes. */
  private async match(data: Dataset, condition: Condition): Promise<Matcher | undefined> {
    const { filter, dimension } = condition;
    const { size, hasNull } = data.ids(dimension.key);
    const members = data.dictionary(dimension.key);
    const named = (filter.in?.length ?? 0) + (filter.not_in?.length ?? 0) + 2;
    this.meter.chargeWork(WORK_PER_MEMBER * (members.searchCost(named) + (filter.contains === undefined ? 0 : size)));
    const idsOf = (value: Value): Promise<{ from: number; to: number }> => this.idsOf(value, condition, members);
    const bits = this.newBits(size);

    // NULL's id is `size`. It has no place in a range and no text.
    const end = size + Number(hasNull);
    if (!filter.in) setBits(bits, 0, end, true);
    for (const [values, on] of [[filter.in, true] as const, [filter.not_in, false] as const]) {
      for (const value of values ?? []) {
        const { from, to } = await idsOf(value);
        setBits(bits, from, Math.min(to, end), on);
      }
    }
    if (filter.from !== undefined) setBits(bits, 0, (await idsOf(filter.from)).from, false);
    if (filter.to !== undefined) setBits(bits, (await idsOf(filter.to)).to, size, false);
    if ((filter.from ?? filter.to ?? filter.contains) !== undefined) setBits(bits, size, end, false);
    if (filter.contains) await this.keepContaining(filter.contains, condition, members, bits);

    if (bits.every((word, at) => word === (at < end >> 5 ? -1 : ~(-1 << end)))) return undefined;
    return matcherOf(dimension.key, bits);
  }

  private keepContaining(part: string, { grain }: Condition, members: Dictionary, bits: Int32Array): Promise<void> {
    const search = new MemberSearch(part);
    const inText = containing(part);
    return members.forEach((member, id) => {
      const isFound = grain ? inText(bucketStart(member.text(), grain, this.weekStart)) : search.finds(member);
      if (!isFound) bits[id >> 5] &= ~(1 << id);
    });
  }

  /** The ids that a value stands for. With a grain, those are all the days of its bucket. */
  private async idsOf(value: Value, { grain }: Condition, members: Dictionary): Promise<{ from: number; to: number }> {
    if (value === null) return { from: members.size, to: members.size + 1 };
    const text = memberText(value, members.kind) as string;
    if (!grain) return members.locate(text);
    const start = bucketStart(text, grain, this.weekStart);
    const next = addBuckets(start, grain, 1);
    return {
      from: (await members.locate(start)).from,
      to: isDay(next) ? (await members.locate(next)).from : members.size,
    };
  }
}
