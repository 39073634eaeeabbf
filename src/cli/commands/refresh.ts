import { isOpen } from "../../shared/operations/waiting.ts";
import type { Run } from "../../shared/runs/dashboard-api.ts";
import type { Client } from "../client/client.ts";
import { describeRun, runProblemLines } from "../client/describe.ts";
import { Failure } from "../client/failure.ts";
import { waitForRun } from "../client/wait.ts";

export async function refresh(
  { api, terminal }: Client,
  slug: string,
  { wait = false, force = false }: { wait?: boolean; force?: boolean },
): Promise<void> {
  const accepted = await api.send<{ run: string }>("POST", `/dashboards/${slug}/refresh`, { force });
  if (!wait)
    return terminal.answer(accepted, [`Run ${accepted.run} is queued. Follow it with "islet status ${slug}".`]);

  const run = await waitForRun(
    terminal,
    async () => (await api.get<{ runs: Run[] }>(`/dashboards/${slug}/runs`)).runs.find(({ id }) => id === accepted.run),
    (found) => (isOpen(found) ? found : undefined),
  );
  if (!run) throw new Failure(`Run ${accepted.run} is no longer among the runs of ${slug}.`);
  terminal.tell(runProblemLines(run));
  terminal.answer({ ...accepted, last_run: run }, [`Refresh ${describeRun(run)}.`]);
  if (run.status !== "landed") throw new Failure(`This run did not change the figures of ${slug}.`);
}
