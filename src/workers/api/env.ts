import type { Author, ControlEnv } from "../../shared/control/context.ts";

export interface ApiEnv {
  Bindings: ControlEnv;
  /** Set on `/v1` routes. */
  Variables: { author: Author };
}
