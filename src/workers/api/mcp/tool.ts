import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Author } from "../../../shared/control/context.ts";
import type { AskAsReader } from "../../../shared/operations/query.ts";
import { refusalLines } from "../../../shared/problem-lines.ts";
import { failureResponse } from "../failure.ts";

export interface Caller {
  author: Author;
  askAsReader: AskAsReader;
  context: Pick<ExecutionContext, "waitUntil">;
}

const EFFECTS = {
  reads: { readOnlyHint: true },
  replaces: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
  deletes: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
};

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  effect: keyof typeof EFFECTS;
  input: Shape;
  call(caller: Caller, input: z.infer<z.ZodObject<Shape>>): Promise<object>;
}

export type Tool = (server: McpServer, caller: Caller) => void;

/** An answer that tells of a failure, such as a run that did not land. */
export class Failed {
  constructor(readonly answer: object) {}
}

function textResult(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: "text", text }], ...(isError && { isError }) };
}

/** The SDK would show any error's message, so each first takes the way of a /v1 route's. */
async function errorText({ context }: Caller, error: unknown, spec: unknown): Promise<string> {
  const refused = JSON.parse(await failureResponse(error, context).text());
  return refusalLines(refused, typeof spec === "string" ? { path: "spec", text: spec } : undefined).join("\n");
}

export function tool<Shape extends z.ZodRawShape>({ name, effect, input, call, ...words }: Definition<Shape>): Tool {
  // Strict, so that a misspelt dry_run can't publish.
  const inputSchema: z.ZodObject = z.strictObject(input);
  const annotations = { ...EFFECTS[effect], openWorldHint: false };
  return (server, caller) => {
    server.registerTool(name, { ...words, inputSchema, annotations }, async (given) => {
      try {
        const answer = await call(caller, given as z.infer<z.ZodObject<Shape>>);
        const isError = answer instanceof Failed;
        return textResult(JSON.stringify(isError ? answer.answer : answer), isError);
      } catch (error) {
        return textResult(await errorText(caller, error, given.spec), true);
      }
    });
  };
}

/** Leaves out the keys that say nothing. Never for rows, where a null is a value. */
export function compact(answer: object): object {
  const isEmpty = (value: unknown): boolean =>
    value == null || (typeof value === "object" && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(answer).filter(([, value]) => !isEmpty(value)));
}
