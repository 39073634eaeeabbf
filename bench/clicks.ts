import type { Filters } from "../src/shared/model/query.ts";

/** What there is to click on. */
export interface Choices {
  /** By dimension, in code point order and without NULL. */
  members: Record<string, string[]>;
  days?: { first: string; count: number };
}

const DAY_MS = 86_400_000;
const SEED = 20_260_426;
/** Infinity stands for all but a day. */
const RANGE_DAYS = [7, Number.POSITIVE_INFINITY, 30, 365, 90, 550];

/** Filter states that never repeat, and are the same in every run. */
export class Clicks {
  private readonly asked = new Set<string>();
  private state = SEED;

  constructor(private readonly choices: Choices) {}

  /** In turn: one member, several members, a date range, and a mix. */
  take(count: number): Filters[] {
    return Array.from({ length: count }, (_, index) => {
      const days = RANGE_DAYS[Math.floor(index / 4) % RANGE_DAYS.length];
      const kinds = [
        (): Filters => this.members(1),
        (): Filters => this.members(2 + this.below(2)),
        (): Filters => this.range(days),
        (): Filters => this.mix(),
      ];
      return this.unasked(kinds[index % kinds.length]);
    });
  }

  /** There are few clicks of some kinds. When they run out, a mix stands in. */
  private unasked(draw: () => Filters): Filters {
    for (let tries = 0; ; tries++) {
      const filters = tries < 20 ? draw() : this.mix();
      const key = JSON.stringify(Object.entries(filters).sort(([a], [b]) => a.localeCompare(b)));
      if (this.asked.has(key)) continue;
      this.asked.add(key);
      return filters;
    }
  }

  private mix(): Filters {
    const other = this.below(2) === 0 ? this.members(1) : this.range(7 + this.below(500));
    return { ...this.members(1 + this.below(3)), ...other };
  }

  private members(count: number): Filters {
    const dimensions = Object.entries(this.choices.members);
    const [key, members] = dimensions[this.below(dimensions.length)];
    const picked = new Set<string>();
    while (picked.size < Math.min(count, Math.max(1, members.length - 1))) {
      picked.add(members[this.below(members.length)]);
    }
    return { [key]: { in: [...picked].sort() } };
  }

  private range(wanted: number): Filters {
    const { days } = this.choices;
    if (!days) return this.members(2);
    const length = Math.min(wanted, days.count - 1);
    const start = Date.parse(days.first) + this.below(days.count - length + 1) * DAY_MS;
    const [from, to] = [start, start + (length - 1) * DAY_MS].map((time) => new Date(time).toISOString().slice(0, 10));
    return { day: { from, to } };
  }

  private below(limit: number): number {
    this.state = (this.state * 16_807) % 2_147_483_647;
    return Math.floor((this.state / 2_147_483_647) * limit);
  }
}
