import { Hono } from "hono";
import { readJsonText } from "../../../shared/http/body.ts";
import { keepDigits } from "../../../shared/http/keep-digits.ts";
import type { AskAsReader } from "../../../shared/operations/query.ts";
import { refusal } from "../../../shared/problems.ts";
import type { ApiEnv } from "../env.ts";

const MAX_BODY_BYTES = 2 ** 20;

type McpEnv = ApiEnv & { Bindings: { askAsReader: AskAsReader } };

/** A batch would pass for one call against the rates. The protocol has dropped them. */
function parseMessage(text: string): unknown {
  if (!text.trimStart().startsWith("{")) throw refusal(400, "bad_request", "Send one JSON-RPC message, not a batch.");
  try {
    return JSON.parse(text, keepDigits);
  } catch {
    throw refusal(400, "bad_request", "The message is not JSON.");
  }
}

/** There are no sessions, so there is no stream to open and nothing to end. */
export const mcpRoutes = new Hono<McpEnv>()
  .post("/", async (c) => {
    const message = parseMessage(await readJsonText(c.req.raw, MAX_BODY_BYTES));
    // Building the SDK's schemas would slow every isolate's start.
    const { answerMessage } = await import("./server.ts");
    const caller = { author: c.var.author, askAsReader: c.env.askAsReader, context: c.executionCtx };
    const response = await answerMessage(caller, c.req.raw, message);
    return c.newResponse(response.body, response);
  })
  .all("/", (c) => c.body(null, 405, { Allow: "POST" }));
