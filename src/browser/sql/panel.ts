import { html } from "hono/html";
import { explorable } from "../../shared/page/explore.ts";
import { actionOf, find, setHtml } from "../dom.ts";
import type { Edition } from "../edition.ts";
import { type Database, quoted } from "./database.ts";
import { loadDatabase } from "./load.ts";
import { errorBox, form, resultNote, resultTable, standInNote, tableList } from "./markup.ts";

interface Session {
  edition: Edition;
  lifetime: AbortController;
  database: Promise<Database>;
}

/** "Explore with SQL", once it has been opened. */
export class SqlPanel {
  private session: Session | undefined;
  private running = false;

  constructor(
    private readonly panel: HTMLElement,
    private readonly edition: () => Edition,
  ) {
    setHtml(panel, form(`select * from ${quoted(explorable(edition().data.view)[0].key)} limit 20`));
    panel.addEventListener("click", (event) => {
      const action = actionOf(event)?.dataset.action;
      if (action === "run") void this.run();
      if (action === "stop") this.stop();
    });
    panel.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void this.run();
    });
    void this.run();
  }

  private async run(): Promise<void> {
    if (this.running) return;
    const sql = find<HTMLTextAreaElement>(this.panel, "textarea").value;
    const outcome = find(this.panel, ".outcome");
    setHtml(outcome, html``);
    if (sql.trim() === "") return this.showState(false, "Write a query first.");
    this.showState(true, "Loading the SQL engine…");
    const { database, lifetime } = this.currentSession();
    try {
      const ready = await database;
      lifetime.signal.throwIfAborted();
      setHtml(find(this.panel, ".tables"), tableList(ready.tables));
      this.showState(true, "Running…");
      const grid = await ready.select(sql);
      setHtml(outcome, resultTable(grid));
      this.showState(false, resultNote(grid));
    } catch (error) {
      if (lifetime.signal.aborted) return;
      setHtml(outcome, errorBox(error));
      this.showState(false, "");
      // The engine failed, and not just the query: the next run starts another.
      if (!/^(?!Out of Memory|FATAL|INTERNAL)[\w ]+ Error:/.test((error as Error).message)) this.endSession();
    }
  }

  /** A busy worker reads no messages, so it is ended. */
  private stop(): void {
    this.endSession();
    this.showState(false, "Stopped.");
    find(this.panel, "[data-action=run]").focus();
  }

  private endSession(): void {
    this.session?.lifetime.abort();
    this.session = undefined;
  }

  /** The records are those of the snapshot on screen. */
  private currentSession(): Session {
    const edition = this.edition();
    if (this.session?.edition === edition) return this.session;
    this.endSession();
    const lifetime = new AbortController();
    this.session = { edition, lifetime, database: this.load(edition, lifetime.signal) };
    return this.session;
  }

  private async load(edition: Edition, lifetime: AbortSignal): Promise<Database> {
    const { database, replaced } = await loadDatabase(edition, lifetime);
    setHtml(find(this.panel, ".caveats"), standInNote(replaced));
    return database;
  }

  private showState(running: boolean, words: string): void {
    this.running = running;
    find(this.panel, "[data-action=run]").setAttribute("aria-disabled", String(running));
    find(this.panel, "[data-action=stop]").hidden = !running;
    find(this.panel, "[role=status]").textContent = words;
  }
}
