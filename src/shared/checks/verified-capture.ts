import type { Obligation } from "../joins/obligation.ts";
import type { CheckResults } from "../model/check.ts";
import type { Extract } from "../model/extract.ts";
import type { View } from "../model/view.ts";
import type { Problem } from "../problems.ts";
import { type CaptureOptions, captureSnapshot } from "../snapshot/capture.ts";
import type { Manifest } from "../snapshot/manifest.ts";
import { memberWarnings } from "../snapshot/member-warnings.ts";
import { openSnapshot, type Snapshot } from "../snapshot/snapshot.ts";
import type { Files, Sink } from "../snapshot/store.ts";
import type { Source } from "../sources/source.ts";
import { readLandedValues, writeLandedValues } from "./landed-values.ts";
import { type DatasetResults, runChecks } from "./run-checks.ts";
import { type Evidence, gatherEvidence } from "./source-evidence.ts";
import { stockWarnings } from "./stock-warnings.ts";

export interface VerifyOptions extends Omit<CaptureOptions, "alongside"> {
  /** The last landed snapshot, for `max_change`. */
  earlier?: Files;
  now: Date;
}

/** `problems` refuse a publish and hold a refresh. The snapshot is complete even so, since `force` may land it. */
export interface VerifiedCapture extends CheckResults {
  manifest: Manifest;
  snapshot: Snapshot;
  warnings: Problem[];
  obligations: Obligation[];
}

/** Captures any of a dashboard's extracts and tests the data. A sampled table has its joins settled, but no checks. */
export async function captureVerified(
  open: () => Promise<Source>,
  view: View,
  extracts: Extract[],
  sink: Sink,
  { earlier, now, ...options }: VerifyOptions,
): Promise<VerifiedCapture> {
  let evidence: Evidence = { answers: new Map(), faults: new Map(), joins: [] };
  const manifest = await captureSnapshot(open, extracts, sink, {
    ...options,
    async alongside(source: Source): Promise<void> {
      evidence = await gatherEvidence(source, open, extracts, { timeoutMs: options.timeoutMs });
    },
  });
  const snapshot = await openSnapshot(`verified-${crypto.randomUUID()}`, sink);

  const checked = extracts.filter(({ checks }) => checks?.length);
  const landed = earlier && checked.length > 0 ? await readLandedValues(earlier) : [];
  const results: DatasetResults[] = [];
  for (const extract of checked) {
    results.push(await runChecks(extract, { view, extracts, snapshot, evidence, landed, now }));
  }
  const values = results.flatMap((result) => result.values);
  if (values.length > 0) await writeLandedValues(sink, values);

  const obligations = evidence.joins.map(({ obligation }) => obligation);
  const verified = obligations.filter(({ status }) => status === "verified");
  return {
    manifest,
    snapshot,
    problems: [...evidence.joins, ...results].flatMap(({ problems }) => problems),
    warnings: [...(await memberWarnings(view, snapshot)), ...stockWarnings(view, manifest)],
    obligations,
    passed: [
      ...results.flatMap(({ passed }) => passed),
      ...verified.map(({ dataset }) => ({ dataset, kind: "joins" as const })),
    ],
  };
}
