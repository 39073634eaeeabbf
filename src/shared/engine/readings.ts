import type { Filter, Value } from "../model/query.ts";
import { type AggregateTerm, type DimensionView, flagOf } from "../model/view.ts";
import type { Dataset } from "../snapshot/dataset.ts";
import type { ScopedTerm } from "./aggregates/aggregate.ts";
import { type Figures, orZero, withheld } from "./aggregates/figures.ts";
import type { GrantedPeriods } from "./granted-periods.ts";
import type { Axis } from "./groups/axis.ts";
import { type Condition, conditionsOf, type QueryPlan, restricts } from "./plan.ts";
import type { Scope } from "./scan/visit.ts";
import type { Scopes } from "./scopes.ts";

const REASONS = {
  severalCells:
    "This figure is stored for one member or for all, and can't be worked out for several. Pick one, or clear the filter.",
  noPeriod: "This is a level, and the dashboard doesn't say which period it is read in.",
  severalInstants: "This is a level, and its days hold several readings each.",
  otherPeriods: "This is a level, and the other rows lie in several periods.",
};

/** How a term's figures come from plain aggregates of one table. */
export interface Reading {
  parts: ScopedTerm[];
  /** `otherSlot` is the slot of Other, if there is one. */
  figures(of: (part: ScopedTerm) => Figures, otherSlot?: number): Figures;
  /** For a stock that reads the same period in every row. */
  period?: { dimension: string; period: Value };
}

const KEPT: Filter = { in: [0] };
const ROLLED_UP: Filter = { in: [1] };

/** Finds the records behind one query's rows and terms, in a table of records or in a lattice. */
export class Readings {
  private readonly known = new Map<string, Reading>();

  constructor(
    private readonly plan: QueryPlan,
    private readonly data: Dataset,
    private readonly axes: Axis[],
    private readonly scopes: Scopes,
    private readonly grantedPeriods: GrantedPeriods,
  ) {}

  /** The records that make the query's groups. */
  groups(): Promise<Scope> {
    return this.scopeOf(
      [...this.plan.granted, ...this.plan.conditions],
      this.axes.map(({ dimension }) => dimension),
    );
  }

  async of(term: AggregateTerm): Promise<Reading> {
    const key = JSON.stringify(term);
    const reading = this.known.get(key) ?? (await this.read(term));
    this.known.set(key, reading);
    return reading;
  }

  private get isLattice(): boolean {
    return this.data.manifest.table === this.plan.dataset.tables.lattice;
  }

  /** In a lattice: the cells that keep the dimensions which are filtered or grouped, and roll up all others. */
  private scopeOf(conditions: Condition[], grouped: string[]): Promise<Scope> {
    if (!this.isLattice) return this.scopes.of(this.data, conditions);
    const kept = [
      ...grouped,
      ...conditions.filter(({ filter }) => restricts(filter)).map(({ dimension }) => dimension.key),
    ];
    const flags = this.plan.dataset.dimensions.map(
      ({ key }): Condition => ({
        dimension: { key: flagOf(key), label: "", kind: "number" },
        filter: kept.includes(key) ? KEPT : ROLLED_UP,
      }),
    );
    return this.scopes.of(this.data, [...flags, ...conditions]);
  }

  private async read(term: AggregateTerm): Promise<Reading> {
    const { plan, data } = this;
    const { stock } = term;
    const axes = term.scope === "all" ? [] : this.axes;
    const conditions = [
      ...plan.granted,
      ...(term.scope === "all" ? [] : plan.conditions),
      ...conditionsOf(term.where ?? {}, plan.dataset, ""),
    ];
    const period = stock?.period;
    let scope = await this.scopeOf(conditions, [
      ...axes.map(({ dimension }) => dimension),
      ...(period === undefined ? [] : [period]),
    ]);
    if (!stock) return this.plain(term, scope);

    let reason: string | undefined;
    let otherReason: string | undefined;
    let read: Reading["period"];
    if (period === undefined) {
      if (this.rollsUp(conditions, axes)) reason = REASONS.noPeriod;
      otherReason = REASONS.noPeriod;
    } else if (stock.assumed && this.hasSeveralInstants(period)) {
      reason = REASONS.severalInstants;
    } else {
      const axis = axes.find(({ dimension }) => dimension === period);
      const declared = plan.dataset.dimensions.find(({ key }) => key === period) as DimensionView;
      const among = await this.grantedPeriods.of(data, plan.granted, declared);
      const found = await this.scopes.atPeriod(scope, declared, stock.reads, axis, among);
      scope = found.scope;
      if (axis) otherReason = REASONS.otherPeriods;
      else read = { dimension: period, period: found.period };
    }
    const { parts, figures } = this.plain(term, scope);
    const reasonAt = (isOther: boolean): string | undefined =>
      reason ?? (isOther && axes.length > 0 ? otherReason : undefined);
    return {
      parts,
      period: read,
      figures: (of, otherSlot) => withheld(figures(of), (slot) => reasonAt(slot === otherSlot)),
    };
  }

  /** Customers whose readings are taken at different times of day don't spoil each other's periods. */
  private hasSeveralInstants(period: string): boolean {
    const { severalInstants, oneInstantEach } = this.data.manifest;
    const { granted, dataset } = this.plan;
    const isOneCustomer = dataset.rowFilter?.every((key) =>
      granted.some(({ dimension, grain, filter }) => dimension.key === key && !grain && filter.in?.length === 1),
    );
    return severalInstants.includes(period) && !(isOneCustomer && oneInstantEach?.includes(period));
  }

  /** Whether a figure covers more than one member of some dimension. */
  private rollsUp(conditions: Condition[], axes: Axis[]): boolean {
    const isSingle = ({ filter, grain }: Condition): boolean =>
      !grain && (filter.in?.length === 1 || (filter.from !== undefined && filter.from === filter.to));
    return this.plan.dataset.dimensions.some(
      ({ key }) =>
        !axes.some(({ dimension, buckets }) => dimension === key && !buckets) &&
        !conditions.some((condition) => condition.dimension.key === key && isSingle(condition)),
    );
  }

  private plain(term: AggregateTerm, scope: Scope): Reading {
    const cell = this.isLattice ? term.cell : undefined;
    const read = cell ? { ...term, agg: cell.combine ?? "max", column: cell.column } : term;
    const value: ScopedTerm = { term: read, scope };
    const figures: Reading["figures"] = (of) => (cell?.counts || term.addsCounts ? orZero(of(value)) : of(value));
    if (!cell || cell.combine) return { parts: [value], figures };

    // A figure that doesn't combine is known exactly where the filters leave no more than one cell.
    const cells: ScopedTerm = { term: { op: "aggregate", agg: "count", scope: term.scope }, scope };
    return {
      parts: [value, cells],
      figures: (of) => withheld(figures(of), (slot) => (of(cells).rank(slot) > 1 ? REASONS.severalCells : undefined)),
    };
  }
}
