import { tileSection } from "../dom.ts";
import type { ScriptHost } from "./host.ts";
import { loadSchema, Round } from "./round.ts";
import { ScriptedTile } from "./scripted-tile.ts";

/** Runs the page's custom tiles, and tells them when the filters or the data change. */
export class Scripts {
  private readonly tiles: ScriptedTile[] = [];
  private round: Round;
  private state: string;

  constructor(private readonly host: ScriptHost) {
    const { view, filters } = host.page();
    // A page that holds its data must go on working offline.
    if (view.datasets.some(({ key }) => host.holds(key))) loadSchema().catch(console.error);
    this.state = this.currentState();
    this.round = new Round(host, filters);
    view.tiles.forEach((tile, index) => {
      if (tile.type === "custom") this.tiles.push(new ScriptedTile(tile, tileSection(index), host, this.round));
    });
  }

  sync(): void {
    const state = this.currentState();
    if (state === this.state) return;
    this.state = state;
    this.round.end();
    this.round = new Round(this.host, this.host.page().filters);
    for (const tile of this.tiles) tile.update(this.round);
  }

  private currentState(): string {
    return JSON.stringify([this.host.page().filters, this.host.data()]);
  }
}
