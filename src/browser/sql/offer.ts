import { EXPLORE_ID } from "../../shared/page/explore.ts";
import { find } from "../dom.ts";
import type { Edition } from "../edition.ts";
import type { SqlRows } from "../scripting/host.ts";

const UNREACHABLE = "This panel needs a connection to the dashboard's link. Reload the page when you are online.";

/** Loads the SQL panel, and with it DuckDB, when a reader first opens it. */
export function offerSql(edition: () => Edition): void {
  const details = document.getElementById(EXPLORE_ID);
  async function load(this: HTMLElement): Promise<void> {
    try {
      const { SqlPanel } = await import("./panel.ts");
      new SqlPanel(find(this, ".panel"), edition);
    } catch {
      find(this, "[role=status]").textContent = UNREACHABLE;
    }
  }
  details?.addEventListener("toggle", load, { once: true });
}

/** Loads DuckDB when a script first runs SQL. */
export async function runSql(edition: Edition, statement: string): Promise<SqlRows> {
  return (await import("./script-sql.ts")).selectRows(edition, statement);
}
