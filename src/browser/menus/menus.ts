import type { FilterTile } from "../../shared/model/view.ts";
import { actionOf, find, tileSection } from "../dom.ts";
import { memberMenu } from "./member-menu.ts";
import type { MenuHost } from "./menu.ts";
import { rangeMenu } from "./range-menu.ts";

const EDGE_PX = 12;

interface OpenMenu {
  section: HTMLElement;
  panel: HTMLElement;
  lifetime: AbortController;
  sync(): void;
}

/** Opens the menu of a filter tile, one at a time, and works it from the keyboard. */
export class Menus {
  private open: OpenMenu | undefined;

  constructor(private readonly host: MenuHost) {
    host.page().view.tiles.forEach((tile, index) => {
      if (tile.type !== "filter") return;
      const section = tileSection(index);
      section.addEventListener("click", (event) => {
        if (actionOf(event)?.dataset.action === "menu") this.toggle(tile, section);
      });
    });
    const closeIfOutside = (event: Event): void => {
      if (this.open && !event.composedPath().includes(this.open.section)) this.close();
    };
    document.addEventListener("pointerdown", closeIfOutside);
    document.addEventListener("focusin", closeIfOutside);
    document.addEventListener("keydown", (event) => this.onKey(event));
  }

  sync(): void {
    if (!this.open) return;
    find(this.open.section, ".control").setAttribute("aria-expanded", "true");
    this.open.sync();
  }

  private toggle(tile: FilterTile, section: HTMLElement): void {
    const wasOpen = this.open?.section === section;
    this.close();
    if (wasOpen) return;
    const panel = section.appendChild(document.createElement("div"));
    panel.className = "menu";
    panel.setAttribute("role", "dialog");
    panel.setAttribute("aria-label", tile.label);
    const overhang = panel.getBoundingClientRect().right + EDGE_PX - document.documentElement.clientWidth;
    if (overhang > 0) panel.style.left = `${-overhang}px`;

    const lifetime = new AbortController();
    const menu = tile.select === "range" ? rangeMenu : memberMenu;
    const sync = menu({ ...this.host, tile, panel, signal: lifetime.signal, close: () => this.close() });
    this.open = { section, panel, lifetime, sync };
    this.sync();
    // On a touch screen, focus in the search box would raise a keyboard over the list.
    if (!matchMedia("(pointer: coarse)").matches) find(panel, "input, button").focus({ preventScroll: true });
  }

  private close(): void {
    if (!this.open) return;
    const { section, panel, lifetime } = this.open;
    this.open = undefined;
    lifetime.abort();
    const control = find(section, ".control");
    control.setAttribute("aria-expanded", "false");
    if (panel.contains(document.activeElement)) control.focus({ preventScroll: true });
    panel.remove();
  }

  private onKey(event: KeyboardEvent): void {
    if (event.key === "Escape") this.close();
    if (!this.open || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
    const stops = [...this.open.panel.querySelectorAll("[type=search], .option")] as HTMLElement[];
    const place = stops.indexOf(event.target as HTMLElement);
    if (place < 0) return;
    event.preventDefault();
    stops[place + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  }
}
