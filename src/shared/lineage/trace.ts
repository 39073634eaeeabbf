import type { Aggregate } from "../model/view.ts";
import type { Span } from "./tree.ts";

/**
 * What one value stands for: a `record`; an `entity`, such as an order with its items; a combination of the
 * `dimensions`; or the `whole` of what its query reads.
 */
export type Extent = "record" | "entity" | "dimensions" | "whole";

/** Why a column can't be aggregated again. */
export type Flaw =
  | "distinct"
  | "statistic"
  | "window"
  | "ratio"
  | "repeated"
  | "running_total"
  | "total_row"
  | "unknown_aggregate"
  | "nested"
  | "mixed"
  | "wrapped"
  | "rounded"
  | "truncated";

/** Where a column's values come from, as far as that decides what may read them. */
export type Trace = ConstantTrace | PlainTrace | PartialTrace | FlawedTrace | ApproximateTrace;

export interface ConstantTrace {
  kind: "constant";
  extent: "record";
  /** Undefined where it is not a number or NULL that the text gives. */
  value?: number | null;
}

/** A value that any measure may read. */
export interface PlainTrace {
  kind: "plain";
  extent: "record" | "entity";
}

/** A part of a sum, count, minimum or maximum. */
export interface PartialTrace {
  kind: "partial";
  extent: Extent;
  agg: "sum" | "count" | "min" | "max";
  construct: Span;
  /** The division by a constant, which loses the remainder if the result is an integer. */
  division?: Span;
  /** It counts entities, of which one may be in several groups. */
  recounts?: boolean;
  /** Which records it covers, and under how many keys. Equal records under fewer keys are a total. */
  covers?: { records: string; keys: number };
}

export interface FlawedTrace {
  kind: "flawed";
  extent: Extent;
  flaw: Flaw;
  construct: Span;
  /** The measure that gives the same figure from records, if there is one. */
  equals?: { agg: Aggregate; percentile?: number; of?: Span };
}

export interface ApproximateTrace {
  kind: "approximate";
  extent: Extent;
  construct: Span;
}

export const RECORD: PlainTrace = { kind: "plain", extent: "record" };

const COARSEST_FIRST: Extent[] = ["dimensions", "entity", "whole", "record"];

export function constant(value?: number | null): ConstantTrace {
  return { kind: "constant", extent: "record", value };
}

export function extentOfAll(traces: Trace[]): Extent {
  return COARSEST_FIRST.find((extent) => traces.some((trace) => trace.extent === extent)) ?? "record";
}

export function flawed(flaw: Flaw, construct: Span, extent: Extent): FlawedTrace {
  return { kind: "flawed", extent, flaw, construct };
}

export function addsUp(trace: Trace): boolean {
  return trace.kind === "partial" && (trace.agg === "sum" || trace.agg === "count");
}

/** It adds up several records, and not as an entity does. */
export function isGroupPart(trace: Trace): trace is PartialTrace {
  return trace.kind === "partial" && trace.extent !== "entity";
}

/** What spoils anything made of these. No measure gives the result's figure. */
export function firstFault(traces: Trace[]): FlawedTrace | ApproximateTrace | undefined {
  const approximate = traces.find((trace) => trace.kind === "approximate");
  const flaw = traces.find((trace) => trace.kind === "flawed");
  return approximate ?? (flaw && { ...flaw, equals: undefined });
}
