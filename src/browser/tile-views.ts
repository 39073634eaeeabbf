import type { Result, Value } from "../shared/model/query.ts";
import { sleep } from "../shared/sleep.ts";
import { hasPicture } from "../shared/tiles/figure-tile.ts";
import { TILE_FAILED, tileBody } from "../shared/tiles/frame.ts";
import type { PageContext } from "../shared/tiles/tile.ts";
import type { Picture, Plots } from "./charts/plots.ts";
import { byId, find, setHtml, tileSection } from "./dom.ts";

/** The tiles on screen. Markup comes at once; pictures follow when ECharts has loaded. */
export class TileViews {
  private readonly sections: HTMLElement[];
  /** Each keeps its theme's colours, and paper is light whatever the screen is. */
  private plots?: { screen: Plots; paper: Plots };
  private printing = false;
  private drawLatest?: () => void;
  /** Counts the drawings of the page, so that an older one stops. */
  private round = 0;

  constructor(page: PageContext, onPick: (name: string, member: Value) => void) {
    this.sections = page.view.tiles.map((_, index) => tileSection(index));
    addEventListener("beforeprint", () => this.setPrinting(true));
    addEventListener("afterprint", () => this.setPrinting(false));
    if (!page.view.tiles.some(hasPicture)) return;
    import("./charts/plots.ts")
      .then(({ Plots }) => {
        this.plots = { screen: new Plots(onPick), paper: new Plots(onPick) };
        this.drawLatest?.();
      })
      // The tables of values stay in the pictures' place.
      .catch(console.error);
  }

  /** The browser prints before any observer hears of the paper's size, so the pictures are drawn for it here. */
  private setPrinting(printing: boolean): void {
    this.printing = printing;
    document.documentElement.classList.toggle("printing", printing);
    // An element can hold only one drawing.
    for (const plot of document.querySelectorAll(".plot:has(> div > svg)")) {
      plot.replaceWith(Object.assign(document.createElement("div"), { className: plot.className, ariaHidden: "true" }));
    }
    this.drawLatest?.();
  }

  /** Fades or restores the figures on screen. */
  setBusy(busy: boolean): void {
    byId("tiles").setAttribute("aria-busy", String(busy));
    for (const section of this.sections) section.classList.remove("answered");
  }

  /** The tiles that ask nothing, and so follow the selection at once. */
  showControls(page: PageContext): void {
    page.view.tiles.forEach((tile, index) => {
      if (tile.type === "filter") setHtml(find(this.sections[index], ".body"), tileBody(tile, [], page));
    });
  }

  /** With `early`, tiles that have no results yet are left waiting, and the others stop looking busy. */
  showFigures(results: (Result[] | undefined)[], page: PageContext, early: boolean = false): void {
    const skips = (index: number): boolean => early && !results[index];
    page.view.tiles.forEach((tile, index) => {
      const section = this.sections[index];
      section.classList.toggle("answered", early && !skips(index));
      if (!section.classList.contains("figures") || skips(index)) return;
      setHtml(find(section, ".body"), results[index] ? tileBody(tile, results[index], page) : TILE_FAILED);
    });
    const shown = page.view.tiles.map((_, index) => index).filter((index) => !skips(index));
    this.drawLatest = (): void => void this.draw(shown, results, page);
    this.drawLatest();
  }

  /** The pictures in sight come with the figures. The rest follow that frame, and are blank until then. */
  private async draw(indexes: number[], results: (Result[] | undefined)[], page: PageContext): Promise<void> {
    const plots = this.plots?.[this.printing ? "paper" : "screen"];
    if (!plots) return;
    const round = ++this.round;
    const pictures = indexes.flatMap((index) => {
      const picture = plots.pictureOf(this.sections[index], page.view.tiles[index], results[index], page);
      setDrawn(this.sections[index], picture !== undefined);
      return picture ?? [];
    });
    const draw = (some: Picture[]): void => {
      for (const { section } of plots.draw(some)) setDrawn(section, false);
    };
    const later = this.printing ? [] : pictures.filter(({ place }) => !isInSight(place));
    draw(pictures.filter((picture) => !later.includes(picture)));
    if (later.length > 0 && !document.hidden) await new Promise(requestAnimationFrame);
    for (const picture of later) {
      await sleep(0);
      if (round !== this.round) return;
      draw([picture]);
    }
  }
}

function isInSight(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function setDrawn(section: Element, drawn: boolean): void {
  section.classList.toggle("drawn", drawn);
  syncTabStops(section);
}

/** A table behind its picture is there for screen readers, and not in the way of the Tab key. */
function syncTabStops(section: Element): void {
  const tabIndex = section.matches(".drawn:not(.as-table)") ? -1 : 0;
  for (const stop of section.querySelectorAll<HTMLElement>(".stage :is(.scroll, button)")) stop.tabIndex = tabIndex;
}

export function toggleValues(button: HTMLElement): void {
  const section = button.closest(".tile");
  if (!section) return;
  button.setAttribute("aria-pressed", String(section.classList.toggle("as-table")));
  syncTabStops(section);
}
