import { html } from "hono/html";
import { Refusal } from "../../shared/problems.ts";
import { MAX_SORTED_ROWS } from "../../shared/rows/query.ts";
import { datasetOf } from "../../shared/tiles/fields.ts";
import { formatCount } from "../../shared/tiles/format.ts";
import { find, setHtml, tileSection } from "../dom.ts";
import { isRefusal } from "../refusals.ts";
import { dialogFrame, rowsTable, subjectWords } from "./markup.ts";
import { sourceOf } from "./source.ts";
import { type Click, type DrillScreen, type Subject, subjectOf } from "./subject.ts";

const PAGE_ROWS = 50;

function explain(error: unknown): string {
  if (isRefusal(error, 410)) return "The data has been refreshed. Close this, and click the figure again.";
  if (isRefusal(error, 409) && document.documentElement.matches(".standalone"))
    return "These rows are not in this file.";
  return error instanceof Refusal && error.status < 500 ? error.message : "These rows could not be loaded.";
}

/** The rows behind one figure. The browser's own dialog keeps the focus, closes on Escape and hands the focus back. */
class RowsDialog {
  private readonly dialog = document.body.appendChild(document.createElement("dialog"));
  private subject: Subject | undefined;
  private sort: string | undefined;
  private offset = 0;
  /** Undefined until the first page has come. */
  private total: number | undefined;
  private loading = new AbortController();

  constructor(
    private readonly screen: DrillScreen,
    private readonly click: Click,
  ) {
    const { dialog } = this;
    const title = tileSection(click.index).querySelector("h2")?.textContent;
    dialog.className = "drill";
    dialog.setAttribute("aria-labelledby", "drill-title");
    setHtml(dialog, dialogFrame(title ? `Rows behind ${title}` : "Rows"));
    dialog.addEventListener("click", ({ target }) => {
      const button = (target as Element).closest<HTMLElement>("[data-step]:not([aria-disabled=true])");
      // Its content covers it, so only the backdrop is the dialog itself.
      if (target === dialog) dialog.close();
      else if (button) this.step(button.dataset);
    });
    dialog.addEventListener("close", () => {
      this.loading.abort();
      dialog.remove();
    });
  }

  open(): void {
    this.dialog.showModal();
    void this.load(0);
  }

  private step({ step, column }: DOMStringMap): void {
    if (step === "close") this.dialog.close();
    if (step === "previous") void this.load(this.offset - PAGE_ROWS);
    if (step === "next") void this.load(this.offset + PAGE_ROWS);
    if (step === "csv") this.save().catch((error) => this.say(explain(error)));
    if (step !== "sort") return;
    const cycle = [`${column}:asc`, `${column}:desc`];
    this.sort = cycle[cycle.indexOf(this.sort ?? "") + 1];
    void this.load(0);
  }

  /** The newest call wins. */
  private async load(offset: number): Promise<void> {
    const { screen, sort } = this;
    this.loading.abort();
    this.loading = new AbortController();
    const { signal } = this.loading;
    const list = find(this.dialog, ".scroll");
    this.offset = offset;
    this.showButtons();
    this.say("Loading…");
    list.ariaBusy = "true";
    try {
      this.subject ??= await subjectOf(screen, this.click, signal);
      const { query } = this.subject;
      setHtml(find(this.dialog, ".subject"), subjectWords(this.subject));
      const result = await sourceOf(screen.edition, query.dataset).list(
        { ...query, sort, offset, limit: PAGE_ROWS },
        signal,
      );
      if (signal.aborted) return;
      this.total = result.total_rows;
      setHtml(list, rowsTable(result, datasetOf(screen.page.view, query.dataset ?? ""), sort));
      const [first, last, total] = [offset + 1, offset + result.rows.length, this.total].map((count) =>
        this.count(count),
      );
      this.say(
        this.total > PAGE_ROWS
          ? `Rows ${first} to ${last} of ${total}`
          : `${total} ${this.total === 1 ? "row" : "rows"}`,
      );
    } catch (error) {
      if (signal.aborted) return;
      setHtml(list, html``);
      this.say(explain(error));
    }
    list.ariaBusy = "false";
    list.scrollTop = 0;
    this.showButtons();
  }

  private async save(): Promise<void> {
    if (!this.subject) return;
    const { query } = this.subject;
    const sort = (this.total ?? 0) <= MAX_SORTED_ROWS ? this.sort : undefined;
    if (sort !== this.sort)
      this.say(`The file has all the rows, unsorted: only up to ${this.count(MAX_SORTED_ROWS)} can be sorted.`);
    await sourceOf(this.screen.edition, query.dataset).save({ ...query, sort });
  }

  /** They stay focusable, so that reaching the last page doesn't drop the focus. */
  private showButtons(): void {
    const { offset, total = 0 } = this;
    const end = this.sort ? Math.min(total, MAX_SORTED_ROWS) : total;
    const usable = { previous: offset > 0, next: offset + PAGE_ROWS < end, csv: total > 0 };
    for (const [step, isUsable] of Object.entries(usable)) {
      find(this.dialog, `[data-step=${step}]`).ariaDisabled = String(!isUsable);
    }
  }

  private count(count: number): string {
    return formatCount(count, this.screen.page.view.locale);
  }

  private say(words: string): void {
    find(this.dialog, "[role=status]").textContent = words;
  }
}

export function openRows(screen: DrillScreen, click: Click): void {
  if (!document.querySelector("dialog.drill[open]")) new RowsDialog(screen, click).open();
}
