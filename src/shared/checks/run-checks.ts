import {
  type AgeCheck,
  type Check,
  type CheckResults,
  checkPath,
  type MeasureCheck,
  type Verdict,
} from "../model/check.ts";
import type { Extract } from "../model/extract.ts";
import type { View } from "../model/view.ts";
import type { Snapshot } from "../snapshot/snapshot.ts";
import { judgeAge } from "./age-check.ts";
import { isWhole, readTotals, type Total } from "./figures.ts";
import type { LandedValue } from "./landed-values.ts";
import { judgeMeasure, type Reference } from "./measure-checks.ts";
import type { Evidence } from "./source-evidence.ts";

interface Grounds {
  view: View;
  extracts: Extract[];
  snapshot: Snapshot;
  evidence: Evidence;
  landed: LandedValue[];
  now: Date;
}

export interface DatasetResults extends CheckResults {
  /** To keep for the next refresh. */
  values: LandedValue[];
}

export async function runChecks(
  { dataset, table, timezone, checks = [] }: Extract,
  { view, extracts, snapshot, evidence, landed, now }: Grounds,
): Promise<DatasetResults> {
  const faults = checks.flatMap((check) => evidence.faults.get(check) ?? []);
  if (!isWhole(view, dataset, snapshot)) {
    // A statement over data too large to seed may well need a refresh's time.
    return { problems: faults.filter(({ code }) => code !== "sql_timeout"), passed: [], values: [] };
  }

  const onMeasures = checks.filter((check) => check.kind !== "max_age");
  const definitions = new Map(onMeasures.map(({ subject, definition }) => [subject, definition]));
  const totals = await readTotals(view, extracts, snapshot, dataset, [...definitions.keys()]);

  function referenceOf(check: MeasureCheck): Reference | undefined {
    if (check.kind === "equals_sql") return evidence.answers.get(check);
    const last = landed.find((each) => each.dataset === dataset && each.measure === check.subject);
    return last?.definition === check.definition ? { value: last.value, exact: true } : undefined;
  }

  async function newestOf(check: AgeCheck): Promise<string | null> {
    const instant = evidence.answers.get(check)?.value;
    if (typeof instant === "string") return instant;
    const days = snapshot.dataset(table).dictionary(check.subject);
    return days.size === 0 ? null : ((await days.texts([days.size - 1])).get(days.size - 1) ?? null);
  }

  async function judge(check: Check): Promise<Verdict> {
    if (evidence.faults.has(check)) return "untested";
    if (check.kind === "max_age") return judgeAge(check, await newestOf(check), timezone, now);
    return judgeMeasure(check, totals.get(check.subject) as Total, referenceOf(check));
  }

  const results: CheckResults = { problems: faults, passed: [] };
  // Readers learn only a subject and a kind, so these count as passed only if all that share them did.
  const groups = new Map<string, Check | null>();
  for (const check of checks) {
    const verdict = await judge(check);
    if (typeof verdict !== "string") {
      results.problems.push({ code: "check_failed", path: checkPath(dataset, check), message: verdict.failed });
    }
    const group = `${check.subject} ${check.kind}`;
    groups.set(group, verdict === "passed" && groups.get(group) !== null ? check : null);
  }
  for (const check of groups.values()) {
    if (check) results.passed.push({ dataset, subject: check.subject, kind: check.kind });
  }
  const values = Array.from(definitions, ([measure, definition]) => {
    return { dataset, measure, definition, value: totals.get(measure)?.value ?? null };
  });
  return { ...results, values };
}
