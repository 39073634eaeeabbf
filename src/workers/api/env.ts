import type { Author, ControlEnv } from "../../shared/publish/context.ts";

export interface ApiEnv {
  Bindings: ControlEnv;
  /** Set on `/v1` routes. */
  Variables: { author: Author };
}
