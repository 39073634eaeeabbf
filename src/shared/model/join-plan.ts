/** How to find out, on the data, whether a dataset's joins repeat the rows that its measures read. It is JSON. */
export interface JoinPlan {
  dataset: string;
  /** What gives the statement several row sources. */
  constructs: string[];
  questions: Question[];
  /** The probes' statements, each held once. */
  statements: TaggedStatement[];
  /** Called in select lists, and taken to return one row each. Only the source knows if they do. */
  functions: string[];
  /** What no probe can settle. */
  doubts: Doubt[];
  /** The measures that say `allow: [fan_out]`. */
  waived: string[];
}

/** Do these joins repeat the rows of these tables? */
export interface Question {
  measure: string;
  tables: string[];
  joins: string[];
  /** Each looks at no more rows than the one before. One that finds no repeats ends the search; the last is the verdict. */
  probes: Probe[];
  /** Why repeats would prove nothing. Their absence still does. */
  unsure?: string;
}

export interface Probe {
  /** Places in `statements`. They mean the same, and the first that the source takes is used. */
  statements: number[];
  /** Picks the rows that count. */
  where?: string;
}

/** The author's rows, each with tags that name the source rows from which its value came. */
export interface TaggedStatement {
  sql: string;
  /** How many tag columns it has. */
  tags: number;
  /** The tables whose rows it names by their place on disk. */
  stored: string[];
}

export interface Doubt {
  measure?: string;
  reason: string;
}

export function tagColumn(slot: number): string {
  return `islet_tag_${slot}`;
}

export function tagColumns(width: number): string[] {
  return Array.from({ length: width }, (_, slot) => tagColumn(slot));
}
