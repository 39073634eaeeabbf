import { DurableObject } from "cloudflare:workers";
import type { Attempt, AttemptApi, Job, Outcome } from "../shared/runs/attempt-api.ts";
import { Coordinator } from "../shared/runs/coordinator.ts";
import type { DashboardApi, DashboardStatus, Run, SeedOffer, SeedRun, Wanted } from "../shared/runs/dashboard-api.ts";
import { type DashboardEnv, platformEffects } from "./effects.ts";

/** One for each dashboard, named by its id, on SQLite storage. It only puts a Coordinator on the platform. */
export class Dashboard extends DurableObject<DashboardEnv> implements DashboardApi, AttemptApi {
  readonly #coordinator = new Coordinator(platformEffects(this.ctx.storage, this.env));

  sync(wanted: Wanted): Promise<DashboardStatus> {
    return this.#coordinator.sync(wanted);
  }

  syncWithSeed(wanted: Wanted, offer: SeedOffer): Promise<SeedRun | null> {
    return this.#coordinator.syncWithSeed(wanted, offer);
  }

  wake(): Promise<void> {
    return this.#coordinator.wake();
  }

  refresh(options?: { force?: boolean }): Promise<string | null> {
    return this.#coordinator.refresh(options);
  }

  status(): Promise<DashboardStatus> {
    return this.#coordinator.status();
  }

  runs(): Promise<Run[]> {
    return this.#coordinator.runs();
  }

  leasePointer(): Promise<void> {
    return this.#coordinator.leasePointer();
  }

  remove(): Promise<void> {
    return this.#coordinator.remove();
  }

  begin(attempt: Attempt): Promise<Job | null> {
    return this.#coordinator.begin(attempt);
  }

  putBack(attempt: Attempt): Promise<void> {
    return this.#coordinator.putBack(attempt);
  }

  deadLetter(attempt: Attempt): Promise<void> {
    return this.#coordinator.deadLetter(attempt);
  }

  heartbeat(attempt: Attempt, rows: number): Promise<boolean> {
    return this.#coordinator.heartbeat(attempt, rows);
  }

  finish(attempt: Attempt, outcome: Outcome): Promise<void> {
    return this.#coordinator.finish(attempt, outcome);
  }

  override alarm(): Promise<void> {
    return this.#coordinator.alarm();
  }
}
