import { EventEmitter } from "node:events";
import type { DashboardSummary } from "../../shared/operations/summaries.ts";
import { runBefore } from "../../shared/operations/waiting.ts";
import type { SpecFile } from "../../shared/problem-lines.ts";
import type { Problem } from "../../shared/problems.ts";
import type { Report } from "../../shared/publish/report.ts";
import { ApiRefusal } from "../client/api.ts";
import type { Client } from "../client/client.ts";
import { Failure } from "../client/failure.ts";
import { openSpec } from "../client/spec-file.ts";
import { waitForRun } from "../client/wait.ts";

/** Well inside the half hour that a private preview's address lasts. */
const ADDRESS_REUSE_MS = 10 * 60_000;

/** What became of a save. With no errors, the page shows it. */
export interface Outcome {
  file?: SpecFile;
  errors: Problem[];
  warnings: Problem[];
}

function outcomeOf(error: unknown): Outcome {
  if (error instanceof ApiRefusal) {
    const { code, title, problems } = error.answer;
    return {
      file: error.file,
      errors: problems.length > 0 ? problems : [{ code, path: "", message: title }],
      warnings: [],
    };
  }
  if (error instanceof Failure) return { errors: [{ code: "failed", path: "", message: error.message }], warnings: [] };
  throw error;
}

/** Keeps a preview in step with a file. One publish runs at a time, and only the newest save waits. */
export class Previewer extends EventEmitter<{ change: []; outcome: [Outcome] }> {
  outcome: Outcome = { errors: [], warnings: [] };
  /** Rises each time that there is another page to show. */
  edition = 0;
  busy = false;
  private savedAgain = false;
  private stopped = false;
  private working = Promise.resolve();
  private shown?: { slug: string; url: string; askedAt: number };
  private readonly slugs = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly path: string,
  ) {
    super();
    this.setMaxListeners(0);
  }

  saved(): void {
    this.savedAgain = true;
    if (!this.busy) this.working = this.work();
  }

  /** Where the preview opens. Undefined until a spec has been accepted. */
  async address(): Promise<string | undefined> {
    const { shown } = this;
    if (shown && Date.now() - shown.askedAt > ADDRESS_REUSE_MS) {
      const status = await this.statusOf(shown.slug).catch(() => undefined);
      if (status) Object.assign(shown, { url: status.url, askedAt: Date.now() });
    }
    return shown?.url;
  }

  /** A preview that can't be removed now goes by itself later. */
  async stop(): Promise<void> {
    this.stopped = true;
    await this.working;
    await Promise.allSettled([...this.slugs].map((slug) => this.client.api.delete(`/previews/${slug}`)));
  }

  private get isOvertaken(): boolean {
    return this.savedAgain || this.stopped;
  }

  private statusOf(slug: string): Promise<DashboardSummary> {
    return this.client.api.get(`/previews/${slug}`);
  }

  private async work(): Promise<void> {
    this.busy = true;
    this.emit("change");
    while (this.savedAgain && !this.stopped) {
      this.savedAgain = false;
      const outcome = await this.publish().catch(outcomeOf);
      if (this.isOvertaken) continue;
      this.outcome = outcome;
      this.emit("outcome", outcome);
    }
    this.busy = false;
    this.emit("change");
  }

  private async publish(): Promise<Outcome> {
    const file = await openSpec(this.path);
    const { slug } = file;
    const { version, warnings } = await this.client.api.sendSpec<Report>(`/previews/${slug}`, file);
    this.slugs.add(slug);
    const { url, live_version, last_run } = await waitForRun(
      this.client.terminal,
      () => this.statusOf(slug),
      (now) => (this.isOvertaken ? undefined : runBefore(version, now)),
    );
    const isLive = live_version === version;
    // A spec that turns private shuts the old address at once, even if its data never lands.
    if (isLive || this.shown?.slug === slug) this.shown = { slug, url, askedAt: Date.now() };
    const found = file.locate(last_run?.problems ?? []);
    if (!isLive) {
      const message = "Another editor has replaced this preview. Save again to take it back.";
      return { file, errors: found.length > 0 ? found : [{ code: "superseded", path: "", message }], warnings };
    }
    this.edition++;
    const isNew = (problem: Problem): boolean =>
      last_run?.status === "landed" &&
      !warnings.some(({ code, path }) => code === problem.code && path === problem.path);
    return { file, errors: [], warnings: [...warnings, ...found.filter(isNew)] };
  }
}
