import { html } from "hono/html";
import type { Query, Result } from "../../shared/model/query.ts";
import type { CustomTile } from "../../shared/model/view.ts";
import { resultCaveats } from "../../shared/tiles/caveats.ts";
import { TILE_FAILED } from "../../shared/tiles/frame.ts";
import { notes } from "../../shared/tiles/markup.ts";
import { find, setHtml } from "../dom.ts";
import type { ScriptHost } from "./host.ts";
import type { Round } from "./round.ts";
import { type ScriptApi, type Subscriber, scriptApi } from "./script-api.ts";

type Main = (islet: ScriptApi, root: HTMLElement) => Promise<void>;

/** One custom tile, or the look. Whatever its script throws stays in it. */
export class ScriptedTile {
  private readonly root: HTMLElement;
  private readonly subscribers = new Set<Subscriber>();
  private readonly remarks = new Set<string>();
  private running = 0;
  private failed = false;

  constructor(
    private readonly tile: CustomTile,
    private readonly section: HTMLElement,
    private readonly host: ScriptHost,
    private round: Round,
  ) {
    this.root = find(section, ".root");
    void this.guard(() => this.mount());
  }

  update(round: Round): void {
    this.round = round;
    if (this.subscribers.size === 0) return;
    this.failed = false;
    this.remarks.clear();
    for (const subscriber of this.subscribers) this.notify(subscriber);
  }

  private notify(subscriber: Subscriber): void {
    void this.guard(() => subscriber(structuredClone(this.round.filters)));
  }

  private async query(query: Query): Promise<Result> {
    const result = await this.round.query(query);
    const { view } = this.host.page();
    for (const remark of resultCaveats([result], query.dataset ?? this.tile.dataset, view)) this.remarks.add(remark);
    if (result.updating) this.remarks.add("Updating: its first data is on its way.");
    this.showState();
    return result;
  }

  /** Scripts go in as elements, which the exported file's policy allows where `eval` is not. */
  private async mount(): Promise<void> {
    const islet = scriptApi(this.tile, this.host, {
      query: (query) => this.query(query),
      subscribe: (subscriber) => {
        this.subscribers.add(subscriber);
        this.notify(subscriber);
        return () => this.subscribers.delete(subscriber);
      },
    });
    // For the scripts in its markup.
    Object.assign(window, { islet });
    const script: HTMLScriptElement & { main?: Main } = document.createElement("script");
    script.text = `document.currentScript.main = async (islet, root) => {${this.tile.js ?? ""}\n}`;

    const faults: unknown[] = [];
    const onError = (event: ErrorEvent): void => {
      event.preventDefault();
      faults.push(event.error);
    };
    addEventListener("error", onError);
    this.root.append(document.createRange().createContextualFragment(this.tile.html ?? ""));
    this.section.appendChild(script).remove();
    removeEventListener("error", onError);
    if (faults.length > 0) throw faults[0];
    await script.main?.(islet, this.root);
  }

  private async guard(work: () => unknown): Promise<void> {
    const { round } = this;
    this.running++;
    this.showState();
    try {
      await work();
    } catch (error) {
      const outdated = round !== this.round && error instanceof DOMException && error.name === "AbortError";
      if (!outdated) console.error(error);
      if (!outdated) this.failed = true;
    }
    this.running--;
    this.showState();
  }

  /** After a failure, what it drew may be of other filters, so it is hidden. */
  private showState(): void {
    this.section.setAttribute("aria-busy", String(this.running > 0));
    this.root.hidden = this.failed;
    setHtml(find(this.section, ".body > .remarks"), this.failed ? TILE_FAILED : html`${notes([...this.remarks])}`);
  }
}
