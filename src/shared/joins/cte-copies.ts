import type { TracedStatement } from "../lineage/facts.ts";
import { type Cte, type Select, textOf, type With } from "../lineage/tree.ts";
import type { Route } from "./route.ts";

/** Writes a probe's WITH clauses. Other readers of a CTE must not see tags, so a tagged copy stands before it. */
export class CteCopies {
  private readonly copies = new Map<Cte, Map<Route | string, { name: string; text: string }>>();

  constructor(
    private readonly statement: TracedStatement,
    private readonly newName: () => string,
  ) {}

  /** Selects from a CTE that stands just before `cte`, and is written once for each `key`. */
  add(cte: Cte, key: Route | string, write: (name: string) => string): string {
    let copy = this.copies.get(cte)?.get(key);
    if (!copy) {
      const name = this.newName();
      copy = { name, text: `${name} as (${write(name)})` };
      this.copies.set(cte, (this.copies.get(cte) ?? new Map()).set(key, copy));
    }
    return `select * from ${copy.name}`;
  }

  /** Comes after the text that reads its CTEs has been written, which is when their copies are known. */
  inner(clause: With | undefined): string {
    return clause && clause.span.start !== this.statement.tree.with?.span.start ? this.written(clause) : "";
  }

  /** The statement's own WITH stands once around all the rest, since SQL Server takes no other. */
  around(sql: string): string {
    const clause = this.statement.tree.with;
    return clause ? within(this.written(clause), sql) : sql;
  }

  /** Gives a statement the CTEs that a select sees, and none that would hide a table from it. */
  inPlaceOf(select: Select, sql: string): string {
    const { scope, tree } = this.statement;
    const withs = scope.withsOf(select).filter(({ ctes }) => ctes.length > 0);
    const text = withs.reduceRight((inside, clause) => within(this.inner(clause), inside), sql);
    const home = tree.with?.ctes.find(({ span }) => span.start <= select.span.start && select.span.end <= span.end);
    return home ? this.add(home, text, () => text) : text;
  }

  private written(clause: With): string {
    const texts = clause.ctes.flatMap((cte) => {
      const copies = Array.from(this.copies.get(cte)?.values() ?? [], ({ text }) => text);
      this.copies.delete(cte);
      return [...copies, textOf(this.statement.sql, cte.span)];
    });
    return this.statement.sql.slice(clause.span.start, clause.ctes[0].span.start) + texts.join(", ");
  }
}

function within(clause: string, sql: string): string {
  return clause ? `${clause} select * from (${sql}) as islet_rows` : sql;
}
