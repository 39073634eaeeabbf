import { type Decimal, decimalText, numberOrText, POWERS_OF_TEN, parseDecimal, toDouble } from "../../model/decimal.ts";
import { memberValue } from "../../model/members.ts";
import type { Value } from "../../model/query.ts";
import type { Dataset } from "../../snapshot/dataset.ts";
import { limbsToUnits, type NumberColumn } from "../../snapshot/manifest.ts";
import type { Rank } from "../groups/ranking.ts";
import type { Stack } from "../workspace.ts";

/** A number that is exact, or a double, or NULL. */
export type Quantity = Decimal | number | null;

/** One aggregate or formula, for each slot of a grouping. */
export interface Figures {
  /** Sorts as the values do. */
  rank(slot: number): Rank;
  /** Only where the values are numbers. */
  quantity(slot: number): Quantity;
  /** A double that overflowed comes out as it is, not finite. */
  value(slot: number): Value;
  /** To be awaited before `value` is asked for these slots. */
  show?(slots: number[]): Promise<void>;
  /** Why a figure can't be given. It is NULL then. */
  reason?(slot: number): string | undefined;
}

/** What a member takes once it is a string in a Map, beside its characters. */
export const MEMBER_BYTES = 96;

export function doubleOf(quantity: Quantity): number | null {
  return quantity === null || typeof quantity === "number" ? quantity : toDouble(quantity);
}

export function numberFigures(quantity: (slot: number) => Quantity, rank?: (slot: number) => Rank): Figures {
  return {
    quantity,
    rank: rank ?? ((slot) => doubleOf(quantity(slot)) ?? Number.NaN),
    value(slot: number): Value {
      const figure = quantity(slot);
      // Adding zero turns -0 into 0.
      return typeof figure === "number" ? figure + 0 : figure && numberOrText(decimalText(figure));
    },
  };
}

export function withheld(figures: Figures, reason: (slot: number) => string | undefined): Figures {
  return {
    rank: (slot) => (reason(slot) ? Number.NaN : figures.rank(slot)),
    quantity: (slot) => (reason(slot) ? null : figures.quantity(slot)),
    value: (slot) => (reason(slot) ? null : figures.value(slot)),
    show: figures.show,
    reason: (slot) => reason(slot) ?? figures.reason?.(slot),
  };
}

/** For counts that are read from a column, where no rows make 0. */
export function orZero(figures: Figures): Figures {
  return numberFigures((slot) => figures.quantity(slot) ?? { units: 0n, scale: 0 });
}

export function countFigures(counts: Float64Array): Figures {
  const count = (slot: number): number => counts[slot];
  return { rank: count, value: count, quantity: (slot) => ({ units: BigInt(counts[slot]), scale: 0 }) };
}

/** From a column's stored units to its real ones. */
export function unscale({ scale }: NumberColumn, stored: number): number {
  return stored / POWERS_OF_TEN[scale ?? 0];
}

export function sumFigures({ scale }: NumberColumn, limbs: Float64Array[], counts: Float64Array): Figures {
  const units = (slot: number): bigint => limbsToUnits(limbs, slot);
  return numberFigures(
    (slot) => (counts[slot] === 0 ? null : scale === null ? limbs[0][slot] : { units: units(slot), scale }),
    (slot) => (counts[slot] === 0 ? Number.NaN : limbs.length === 1 ? limbs[0][slot] : units(slot)),
  );
}

/** Values that were picked from a column: stored numbers or ids, with NaN for NULL. */
export async function pickedFigures(
  data: Dataset,
  column: string,
  picked: Float64Array,
  stack: Stack,
): Promise<Figures> {
  const rank = (slot: number): number => picked[slot];
  const scale = data.manifest.numbers.find(({ name }) => name === column)?.scale;
  if (scale !== undefined) {
    return numberFigures((slot) => {
      if (Number.isNaN(picked[slot])) return null;
      return scale === null ? picked[slot] : { units: BigInt(picked[slot]), scale };
    }, rank);
  }
  const dictionary = data.dictionary(column);
  let texts = new Map<number, string>();
  async function load(ids: Iterable<number>): Promise<void> {
    texts = await dictionary.texts(ids, (text) => stack.count(MEMBER_BYTES + text.length));
  }
  // Formulas may rank by a number. Anything else ranks by its id, and only what is shown is read.
  const isNumber = dictionary.kind === "number";
  if (isNumber) await load(picked);
  const read = <T>(slot: number, parse: (text: string) => T): T | null => {
    const text = texts.get(picked[slot]);
    return text === undefined ? null : parse(text);
  };
  return {
    rank,
    quantity: (slot) => read(slot, parseDecimal) ?? null,
    value: (slot) => read(slot, (text) => memberValue(text, dictionary.kind)),
    show: isNumber ? undefined : (slots) => load(slots.map((slot) => picked[slot])),
  };
}
