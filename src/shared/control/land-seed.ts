import { readLandedValues, writeLandedValues } from "../checks/landed-values.ts";
import type { VerifiedCapture } from "../checks/verified-capture.ts";
import type { Extract } from "../model/extract.ts";
import type { View } from "../model/view.ts";
import { carryOut } from "../runs/carry-out.ts";
import type { SeedOffer, SeedRun } from "../runs/dashboard-api.ts";
import { prepareLanding } from "../runs/prepare-landing.ts";
import { filesOf, MANIFEST_FILE } from "../snapshot/manifest.ts";
import type { Files } from "../snapshot/store.ts";
import { snapshotPrefix } from "../storage/keys.ts";
import { r2Sink } from "../storage/r2-sink.ts";
import type { ControlEnv } from "./context.ts";

/** The in-file tables that a publish has read. It lacks the opened snapshot, whose caches need not outlive the check. */
export interface IslandSeed extends Pick<VerifiedCapture, "manifest" | "passed" | "warnings"> {
  files: Files;
}

export function describeSeed(extracts: Extract[]): Pick<SeedOffer, "whole" | "limitsChange"> {
  return {
    whole: extracts.every(({ inFile }) => inFile),
    limitsChange: extracts.some(({ checks }) => checks?.some(({ kind }) => kind === "max_change")),
  };
}

/** Copies the seed into the snapshot that the object has set aside for it. */
export function landSeed(env: ControlEnv, { attempt, job }: SeedRun, view: View, seed: IslandSeed): Promise<void> {
  const { files, manifest, warnings, passed } = seed;
  const { dashboard } = attempt;
  return carryOut(env.DASHBOARD, attempt, async () => {
    const sink = r2Sink(env.SNAPSHOTS, snapshotPrefix(dashboard, job.snapshot));
    const names = [MANIFEST_FILE, ...manifest.datasets.flatMap(filesOf)];
    await Promise.all(names.map(async (name) => sink.put(name, await files.read(name))));
    await writeLandedValues(sink, await readLandedValues(files));
    const prepared = await prepareLanding(env.SNAPSHOTS, { dashboard, job, view, files, manifest });
    return { ...prepared, problems: [], warnings, passed };
  });
}
