import type { AggregateTerm } from "../../model/view.ts";
import type { Task } from "../scan/task.ts";
import { doubleOf, type Figures, numberFigures, pickedFigures, unscale } from "./figures.ts";
import type { Groups } from "./gather.ts";
import { type OrderedColumn, selectRanks, type Wanted } from "./select-ranks.ts";

/** All percentiles of one column, found in the same passes. Ranks are worked out as PostgreSQL does, in doubles. */
export async function* percentiles(groups: Groups, column: string, terms: AggregateTerm[]): Task<Figures[]> {
  const { data } = groups.scope;
  const { state } = groups.workspace;
  const perSlot = (): Float64Array => state.floats(groups.grouping.slots, Number.NaN);
  const counts = perSlot();
  const picks = terms.map(({ agg, percentile }) => ({
    fraction: agg === "median" ? 0.5 : (percentile as number),
    lower: perSlot(),
    upper: agg === "percentile_disc" ? undefined : perSlot(),
  }));

  const number = data.manifest.numbers.find(({ name }) => name === column);
  const idRange: [number, number] = [0, number ? 0 : Math.max(0, data.ids(column).size - 1)];
  const ordered: OrderedColumn = number
    ? { ...number, integers: number.scale !== null }
    : { name: column, integers: true, range: idRange, bulk: idRange };

  yield* selectRanks(groups, ordered, (slot, count) => {
    counts[slot] = count;
    return picks.flatMap(({ fraction, lower, upper }): Wanted[] => {
      if (!upper) return [{ rank: Math.max(0, Math.ceil(fraction * count) - 1), out: lower }];
      const place = fraction * (count - 1);
      return [
        { rank: Math.floor(place), out: lower },
        { rank: Math.ceil(place), out: upper },
      ];
    });
  });

  const figures: Figures[] = [];
  for (const { fraction, lower, upper } of picks) {
    const low = await pickedFigures(data, column, lower, state);
    if (!upper) {
      figures.push(low);
      continue;
    }
    const high = await pickedFigures(data, column, upper, state);
    const between = (from: number, to: number, slot: number): number =>
      from + (to - from) * ((fraction * (counts[slot] - 1)) % 1);
    figures.push(
      numberFigures((slot) => {
        if (Number.isNaN(lower[slot]) || lower[slot] === upper[slot]) return low.quantity(slot);
        if (number) return unscale(number, between(lower[slot], upper[slot], slot));
        return between(doubleOf(low.quantity(slot)) as number, doubleOf(high.quantity(slot)) as number, slot);
      }),
    );
  }
  return figures;
}
