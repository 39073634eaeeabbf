import type { Members } from "../../shared/tiles/drill-markup.ts";
import type { PageContext } from "../../shared/tiles/tile.ts";
import { actionOf } from "../dom.ts";
import type { Edition } from "../edition.ts";

export interface DrillScreen {
  page: PageContext;
  edition: Edition;
  /** That of the figures on screen. */
  snapshot: string | undefined;
}

/** Opens the rows behind a figure, and saves a tile as CSV. The code for both is loaded on first use. */
export class Drill {
  constructor(private readonly onScreen: () => DrillScreen) {}
}
