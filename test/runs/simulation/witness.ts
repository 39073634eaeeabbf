import assert from "node:assert/strict";
import type { Pointer } from "../../../src/shared/access/pointer.ts";
import type { Run } from "../../../src/shared/runs/dashboard-api.ts";
import { pointerKey, revisionPrefix, snapshotPrefix } from "../../../src/shared/storage/keys.ts";

export const SNAPSHOT_FILES = ["cells", "rows", "manifest"];

/** What went into a snapshot, as only the one who read it knows. */
export interface Reading {
  run: string;
  fingerprint: string;
  readAt: number;
  failedCheck: boolean;
}

/** Watches one dashboard from outside its object, and throws when a promise to readers or authors is broken. */
export class Witness {
  readonly readings = new Map<string, Reading>();
  readonly links: string[] = [];
  /** When each run was last promised to a caller. */
  readonly accepted = new Map<string, number>();
  readonly forced = new Set<string>();
  /** Forced refreshes that have had no answer, and so may have gone to any run. */
  unansweredForces = 0;
  readonly heard: string[] = [];
  private readonly closed = new Set<string>();
  private latest = { readAt: 0, revision: 0, link: 0 };

  constructor(
    private readonly id: string,
    private readonly objects: Map<string, string>,
  ) {}

  /** After every write to the bucket, as a reader could come at any of them. */
  look() {
    for (const [index, link] of this.links.entries()) {
      const pointer = this.read<Pointer | null>(pointerKey(link));
      if (pointer === null) this.closed.add(link);
      if (!pointer) {
        const wasOpen = index === this.latest.link && this.latest.revision > 0;
        assert(!wasOpen || this.closed.has(link), "An open link lost its pointer");
        continue;
      }
      assert(!this.closed.has(link) && index >= this.latest.link, "A closed link is open");
      const view = this.read<{ fingerprint: string }>(`${revisionPrefix(this.id, pointer.revision)}view.json`);
      assert(view, "The view is missing");
      const readAt = pointer.live ? this.lookAtSnapshot(pointer.live.id, view.fingerprint) : 0;
      assert(readAt >= this.latest.readAt, "Older data followed newer");
      assert(pointer.revision >= this.latest.revision, "An older version followed a newer");
      for (const { id } of pointer.earlier) {
        assert.equal(this.readings.get(id)?.fingerprint, view.fingerprint, "A query may pin data of other statements");
      }
      this.latest = { readAt, revision: pointer.revision, link: index };
    }
  }

  private lookAtSnapshot(snapshot: string, fingerprint: string) {
    const reading = this.readings.get(snapshot);
    assert(reading, "A snapshot that nobody read is live");
    for (const file of SNAPSHOT_FILES) {
      const content = this.objects.get(snapshotPrefix(this.id, snapshot) + file);
      assert.equal(content, String(reading.readAt), "The live snapshot is not whole");
    }
    assert.equal(reading.fingerprint, fingerprint, "The view doesn't fit the data");
    const mayBeForced = this.forced.has(reading.run) || this.unansweredForces > 0;
    assert(!reading.failedCheck || mayBeForced, "Data that failed a check is live");
    return reading.readAt;
  }

  /** Once nothing more will happen. */
  judge(runs: Run[], revision: number) {
    const link = this.links[this.links.length - 1];
    const pointer = this.read<Pointer | null>(pointerKey(link));
    assert(pointer, "The newest link doesn't work");
    for (const run of runs) assert(run.finished_at, "A run never ended");
    for (const [id, askedAt] of this.accepted) {
      const run = runs.find((each) => each.id === id);
      assert(run, "An accepted run is lost");
      if (run.status === "landed") assert(this.latest.readAt >= askedAt, "A run landed data from before its request");
    }
    assert(pointer.stale || (pointer.revision === revision && !pointer.partial), "Readers are behind, and not told");
    const lastHeard = this.heard[this.heard.length - 1] ?? "recovered";
    assert.equal(lastHeard !== "recovered", pointer.stale, "The webhook's last word is wrong");

    const live = pointer.live
      ? SNAPSHOT_FILES.map((file) => snapshotPrefix(this.id, pointer.live?.id ?? "") + file)
      : [];
    const documents = [...new Set([pointer.revision, revision])].flatMap((kept) =>
      ["view.json", "extracts.json"].map((file) => revisionPrefix(this.id, kept) + file),
    );
    this.requireOnly([pointerKey(link), ...documents, ...live]);
  }

  requireOnly(keys: string[]) {
    const stored = [...this.objects.keys()].filter((key) => key.includes(`/${this.id}`));
    assert.deepEqual(stored.sort(), keys.sort(), "The bucket holds garbage, or lacks a file");
  }

  private read<T>(key: string): T | undefined {
    const text = this.objects.get(key);
    return text && JSON.parse(text).value;
  }
}
