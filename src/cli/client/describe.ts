import { problemLines, type SpecFile } from "../../shared/problem-lines.ts";
import type { Run } from "../../shared/runs/dashboard-api.ts";
import { counted } from "../../shared/words.ts";

export function rowCount(rows: number): string {
  return counted(rows, "row");
}

export function describeRun({ status, rows, started_at, finished_at }: Run): string {
  if (status === "queued" || !started_at) return status;
  if (!finished_at) return `${status}, ${rowCount(rows)} so far`;
  const seconds = (Date.parse(finished_at) - Date.parse(started_at)) / 1000;
  return `${status} after ${seconds.toFixed(1)} s${status === "landed" ? `, ${rowCount(rows)}` : ""}`;
}

/** A landed run's problems are its warnings. */
export function runProblemLines(run: Run | null, file?: SpecFile): string[] {
  return run ? problemLines(run.problems, run.status === "landed" ? "warning" : "error", file) : [];
}

export function describeTime(instant: string | null): string {
  return instant === null ? "-" : `${instant.slice(0, 19).replace("T", " ")} UTC`;
}

export function aligned(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
}
