import type { Recovery } from "../../shared/operations/summaries.ts";
import type { Client } from "../client/client.ts";
import { wrongCall } from "../client/failure.ts";

export async function recover({ api, terminal }: Client, { yes }: { yes?: boolean }): Promise<void> {
  if (!yes) {
    throw wrongCall(
      "This refreshes every dashboard of every workspace, and takes down those that the database doesn't hold.\n" +
        "Add --yes to confirm it.",
    );
  }
  const total: Omit<Recovery, "next"> = { recovered: 0, revived: [], removed: 0 };
  for (let after: string | null | undefined; after !== null; ) {
    const page: Recovery = await api.send<Recovery>("POST", "/workspaces/recover", { after });
    total.recovered += page.recovered;
    total.revived.push(...page.revived);
    total.removed += page.removed;
    terminal.progress(`Dashboards so far: ${total.recovered}`);
    after = page.next;
  }
  terminal.answer(total, [
    `Dashboards that now follow the database, and are being refreshed: ${total.recovered}`,
    `Taken down, since the database doesn't hold them: ${total.removed}`,
    ...total.revived.map((slug) => `"${slug}" had been deleted, and is back at a new link.`),
  ]);
}
