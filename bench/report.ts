export type Row = Record<string, string | number>;

/** Markdown tables, whose columns are the keys of their rows. */
export class Report {
  private readonly tables = new Map<string, Row[]>();

  add(title: string, row: Row): void {
    this.tables.set(title, [...(this.tables.get(title) ?? []), row]);
    console.error(`  ${title}: ${Object.values(row).map(format).join(" | ")}`);
  }

  toString(): string {
    return [...this.tables].map(([title, rows]) => `### ${title}\n\n${table(rows)}\n`).join("\n");
  }
}

export function ratio(a: number, b: number): string {
  return `${format(a / b)}×`;
}

export function megabytes(bytes: number): number {
  return bytes / 1e6;
}

function table(rows: Row[]): string {
  const heads = Object.keys(rows[0]);
  const lines = [heads, heads.map(() => "---"), ...rows.map((row) => heads.map((head) => format(row[head])))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function format(value: string | number): string {
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "-";
  return value.toLocaleString("en-US", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}
