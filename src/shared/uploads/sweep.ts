import type { ControlPlane } from "../control/context.ts";
import { logError } from "../log/log.ts";
import { tableNotes } from "./database.ts";
import { refreshDependents } from "./dependents.ts";
import { Spool } from "./spool.ts";

/** Longer than an upload can wait and work after its last byte. */
const ABANDONED_MS = 60 * 60_000;

/** Finishes what a crash left undone. A spool that its table was loaded from stands for refreshes that are still owed. */
export async function sweepSpools(control: ControlPlane, now: number): Promise<void> {
  for (const { spool, writtenAt } of await Spool.list(control.env.SNAPSHOTS)) {
    try {
      const wasLoaded = (await tableNotes(control, spool.workspaceId)).some((note) => note.spool === spool.id);
      if (wasLoaded) await refreshDependents(control, spool.workspaceId, spool.table);
      if (wasLoaded || now - writtenAt > ABANDONED_MS) await spool.remove();
    } catch (error) {
      logError("spool_not_swept", error, { workspace: spool.workspaceId });
    }
  }
}
