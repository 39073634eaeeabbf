import type { Value } from "../shared/model/query.ts";
import type { PassedCheck } from "../shared/model/view.ts";
import { activeFilters, announcement, dataAge, type Notice, notices } from "../shared/page/chrome.ts";
import type { PageData, PageStatus } from "../shared/page/page-data.ts";
import { showsFigures } from "../shared/tiles/figure-tile.ts";
import { pageContext, queriesByTile, resultsByTile } from "../shared/tiles/queries.ts";
import { defaultSelection, focusMember, type Selection, sameSelection, withChoice } from "../shared/tiles/selection.ts";
import type { PageContext, TileState } from "../shared/tiles/tile.ts";
import { AboutDialog } from "./about-dialog.ts";
import { type Closure, closureOf } from "./api.ts";
import { actionOf, byId, setHtml, tileIndexOf } from "./dom.ts";
import { Drill } from "./drill/drill.ts";
import { Edition } from "./edition.ts";
import { readFragment, readTileState, writeFragment } from "./fragment.ts";
import { type Asking, type Figures, followUp, loadFigures } from "./load-figures.ts";
import { Menus } from "./menus/menus.ts";
import { isRefusal } from "./refusals.ts";
import type { ScriptHost, SqlRows } from "./scripting/host.ts";
import type { Scripts } from "./scripting/scripts.ts";
import { TileViews, toggleValues } from "./tile-views.ts";

function asksTheSame(a: Pick<PageContext, "filters" | "tileState">, b: PageContext): boolean {
  return sameSelection(a.filters, b.filters) && JSON.stringify(a.tileState) === JSON.stringify(b.tileState);
}

/** Keeps the tiles in step with the URL's fragment and with the live snapshot. */
export class Dashboard {
  edition: Edition;
  private page: PageContext;
  private readonly tiles: TileViews;
  private readonly menus: Menus;
  private readonly about: AboutDialog;
  /** By snapshot. */
  private readonly checks = new Map<string | null | undefined, PassedCheck[]>();
  private readonly notices = new Set<Notice>();
  private snapshot: string | undefined;
  private refreshedAt: string | null;
  /** What the figures on screen were asked under. Undefined when there are none. */
  private shown: PageContext | undefined;
  private figures: Figures = { results: [] };
  private renewing: Promise<void> | undefined;
  private loading: AbortController | undefined;
  private scripts: Scripts | undefined;
  private retryWhenReachable = false;
  /** The link no longer opens, so trying again is of no use. */
  private closed = false;

  constructor(
    private readonly data: PageData,
    runSql?: (edition: Edition, statement: string) => Promise<SqlRows>,
  ) {
    const { view, status, firstView } = data;
    this.page = pageContext(view, defaultSelection(view), new Date());
    this.edition = new Edition(data);
    this.checks.set(status.snapshot, status.checks ?? []);
    this.snapshot = firstView?.answer.snapshot ?? status.snapshot ?? undefined;
    this.refreshedAt = firstView?.answer.refreshed_at ?? status.refreshed_at;
    this.tiles = new TileViews(this.page, (name, member) => this.pick(name, member));
    this.menus = new Menus({
      page: () => this.page,
      select: (selection) => this.select(selection),
      ask: (query, signal) => this.edition.ask(query, signal),
    });
    this.about = new AboutDialog(() => ({
      page: this.page,
      // Those of other filters would name the wrong period.
      results: this.isCurrent ? this.figures.results : [],
      refreshedAt: this.refreshedAt,
      checks: this.checks.get(this.figures.origin?.snapshot ?? this.snapshot),
    }));
    new Drill(() => ({ page: this.shown ?? this.page, edition: this.edition, snapshot: this.snapshot }));
    this.setNotice("stale", status.stale);
    this.showAge();
    this.readUrl();
    document.documentElement.classList.add("live");
    document.addEventListener("click", (event) => this.act(event));
    document.addEventListener("change", ({ target }) => {
      if (target instanceof HTMLSelectElement && target.dataset.action === "tile-state")
        this.setTileState(target, target.value);
    });
    addEventListener("hashchange", () => this.navigate());
    if (view.tiles.some(({ type }) => type === "custom")) {
      this.startScripts(runSql && ((statement) => runSql(this.edition, statement))).catch(() =>
        this.setNotice("unreachable", true),
      );
    }

    if (firstView && asksTheSame({ filters: firstView.query.filters ?? {}, tileState: {} }, this.page)) {
      const { page } = this;
      const { results, ...origin } = firstView.answer;
      const figures = {
        results: resultsByTile(queriesByTile(page), results),
        origin: { ...origin, version: status.version },
      };
      this.show(figures, page);
      void this.load((asking) => followUp(figures, asking));
    } else {
      document.documentElement.classList.add("unanswered");
      void this.load();
    }
  }

  /** Some tile is waiting for its dataset's first data. */
  get isUpdating(): boolean {
    return this.figures.results.some((results) => results?.some(({ updating }) => updating));
  }

  private get isCurrent(): boolean {
    return this.shown !== undefined && asksTheSame(this.shown, this.page);
  }

  noteStatus(status: PageStatus): void {
    this.checks.set(status.snapshot, status.checks ?? []);
    this.about.sync();
    this.setNotice("stale", status.stale);
    const snapshot = status.snapshot ?? undefined;
    // A window such as `last 7 days` moves at midnight.
    const { filters } = pageContext(this.page.view, this.page.selection, new Date());
    const outdated = snapshot !== this.snapshot || !sameSelection(filters, this.page.filters);
    // A first run that failed leaves the snapshot as it was, but its tiles are no longer updating.
    const gaveUp = status.stale && this.isUpdating;
    if (this.loading || !(outdated || gaveUp || this.retryWhenReachable)) return;
    if (this.data.island !== undefined && snapshot !== this.edition.data.status.snapshot) {
      // Clicks are answered from the old tables meanwhile. If this fails, the next status tries again.
      if (!this.renewing) this.renew().then(() => this.navigate(), console.error);
      return;
    }
    this.snapshot = snapshot;
    // Where only scripts ask, no tile's answer brings the age.
    if (!this.page.view.tiles.some(showsFigures)) this.refreshedAt = status.refreshed_at;
    this.navigate();
  }

  noteClosed(closure: Closure): void {
    this.closed = true;
    this.setNotice("unreachable", false);
    this.setNotice(closure, true);
  }

  showAge(): void {
    if (this.refreshedAt) setHtml(byId("age"), dataAge(this.refreshedAt, this.page.view, new Date()));
  }

  private async startScripts(sql: ScriptHost["sql"]): Promise<void> {
    const { Scripts } = await import("./scripting/scripts.ts");
    this.scripts = new Scripts({
      page: () => this.page,
      data: () => (this.data.island === undefined ? this.snapshot : this.edition.data.status.snapshot) ?? "",
      holds: (dataset) => this.edition.holds(dataset),
      select: (selection) => this.select(selection),
      ask: (query, signal) => this.edition.ask({ ...query, snapshot: this.snapshot }, signal),
      sql,
    });
    // A script may have set filters as it started.
    this.scripts.sync();
  }

  private act(event: Event): void {
    const button = actionOf(event);
    if (!button) return;
    const { action, name = "", member = "", state } = button.dataset;
    if (action === "focus") this.pick(name, JSON.parse(member));
    if (action === "clear") this.select(withChoice(this.page.selection, name, {}));
    if (action === "reset") this.select(defaultSelection(this.page.view));
    // The button is gone, and the focus would fall back to the top of the page.
    if (action === "reset" || action === "clear")
      document.querySelector<HTMLElement>("#tiles button")?.focus({ preventScroll: true });
    if (action === "tile-state" && state !== undefined) this.setTileState(button, state);
    if (action === "retry") this.navigate();
    if (action === "about") this.about.open(button);
    if (action === "values") toggleValues(button);
  }

  private pick(name: string, member: Value): void {
    this.select(focusMember(this.page.selection, name, member));
  }

  private select(selection: Selection): void {
    if (!sameSelection(selection, this.page.selection)) this.go(selection, this.page.tileState);
  }

  /** An object adds to the tile's state, as the control may have been drawn before the reader's last choice. */
  private setTileState(control: HTMLElement, json: string): void {
    const { selection, tileState } = this.page;
    const index = tileIndexOf(control);
    const change = JSON.parse(json);
    const state = change?.constructor === Object ? { ...Object(tileState[index]), ...change } : change;
    this.go(selection, { ...tileState, [index]: state });
  }

  private go(selection: Selection, tileState: TileState): void {
    const fragment = writeFragment(selection, this.page.view, tileState);
    history.pushState(null, "", location.pathname + location.search + fragment);
    this.navigate();
  }

  private navigate(): void {
    this.readUrl();
    void this.load();
  }

  private readUrl(): void {
    const { selection, whole } = readFragment(location.hash, this.page.view);
    this.page = pageContext(this.page.view, selection, new Date(), readTileState(location.hash));
    this.setNotice("badLink", !whole);
    this.tiles.showControls(this.page);
    setHtml(byId("active"), activeFilters(this.page));
    this.menus.sync();
    this.scripts?.sync();
  }

  private renew(): Promise<void> {
    this.renewing ??= this.edition
      .latest()
      .then((edition) => {
        this.edition = edition;
      })
      .finally(() => {
        this.renewing = undefined;
      });
    return this.renewing;
  }

  /** The figures of the snapshot on screen, or of the live one if that is gone. */
  private async fetchFigures(asking: Asking): Promise<Figures> {
    try {
      return await loadFigures(this.snapshot, asking);
    } catch (error) {
      if (!isRefusal(error, 410)) throw error;
      await this.renew();
      return loadFigures(undefined, { ...asking, edition: this.edition });
    }
  }

  /** The newest call wins. Figures of other filters fade at once, and go if nothing comes to replace them. */
  private async load(fetchFigures?: (asking: Asking) => Promise<Figures>): Promise<void> {
    const { page, edition, isCurrent } = this;
    this.loading?.abort();
    this.loading = new AbortController();
    const { signal } = this.loading;
    this.tiles.setBusy(!isCurrent);

    // Beside figures that are not faded, early ones could be of another snapshot.
    const onEarly = ({ results }: Figures): void => {
      if (signal.aborted || isCurrent) return;
      this.shown = undefined;
      this.tiles.showFigures(results, page, true);
    };
    const asking = { page, edition, signal, onEarly };
    const figures = await (fetchFigures?.(asking) ?? this.fetchFigures(asking)).catch((error) => {
      const closure = closureOf(error);
      if (closure) this.noteClosed(closure);
      return undefined;
    });
    if (signal.aborted) return;
    if (figures?.origin && figures.origin.version !== this.data.status.version) return location.reload();

    // First, so that the layout which the pictures are measured in is the one that is painted.
    this.tiles.setBusy(false);
    this.setNotice("unreachable", !this.closed && (!figures || figures.results.includes(undefined)));
    if (figures) this.show(figures, page);
    else if (!isCurrent) this.show({ results: [] }, page);
    this.loading = undefined;
    this.retryWhenReachable = !figures || figures.partial === true;
    if (figures && !isCurrent) byId("announcer").textContent = announcement(page);
  }

  private show(figures: Figures, page: PageContext): void {
    const { results, origin } = figures;
    document.documentElement.classList.remove("unanswered");
    this.tiles.showFigures(results, page);
    this.figures = figures;
    this.shown = origin && page;
    this.snapshot = origin?.snapshot ?? this.snapshot;
    this.refreshedAt = origin?.refreshed_at ?? this.refreshedAt;
    this.showAge();
    this.about.sync();
    this.scripts?.sync();
  }

  private setNotice(notice: Notice, shown: boolean): void {
    if (shown) this.notices.add(notice);
    else this.notices.delete(notice);
    setHtml(byId("notices"), notices([...this.notices]));
  }
}
