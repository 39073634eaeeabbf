import { HTTPException } from "hono/http-exception";
import { SyncPending } from "../../shared/control/sync.ts";
import { explainDatabaseError } from "../../shared/db/client.ts";
import { problemResponse } from "../../shared/http/errors.ts";
import { refusal } from "../../shared/problems.ts";

/** The answer to whatever a route or a tool has thrown. */
export function failureResponse(error: unknown, context: Pick<ExecutionContext, "waitUntil">): Response {
  if (error instanceof SyncPending) context.waitUntil(error.retry());
  if (error instanceof HTTPException) return problemResponse(refusal(400, "bad_request", `${error.message}.`));
  return problemResponse(explainDatabaseError(error));
}
