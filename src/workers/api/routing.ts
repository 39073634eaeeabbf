import { OpenAPIHono, z } from "@hono/zod-openapi";
import { Refusal } from "../../shared/problems.ts";
import { problemSchema } from "../../shared/publish/report.ts";
import type { ApiEnv } from "./env.ts";

/** Routes whose schemas both check a request and describe it in `/openapi.json`. */
export function createRoutes(): OpenAPIHono<ApiEnv> {
  return new OpenAPIHono<ApiEnv>({
    defaultHook(result) {
      if (result.success) return;
      const problems = result.error.issues.map(({ path, message }) => ({
        code: "schema",
        path: path.map((key) => `/${String(key)}`).join(""),
        message: path.length > 0 ? `${path.join(".")}: ${message}` : message,
      }));
      throw new Refusal(400, "bad_request", "The request is malformed.", problems);
    },
  });
}

interface Json<Schema> {
  description: string;
  content: { "application/json": { schema: Schema } };
}

export function json<Schema extends z.ZodType>(description: string, schema: Schema): Json<Schema> {
  return { description, content: { "application/json": { schema } } };
}

const refusalSchema = z
  .object({ title: z.string(), status: z.int(), code: z.string(), problems: z.array(problemSchema) })
  .meta({ id: "Refusal" });

export const REFUSALS = {
  "4XX": { description: "A refusal", content: { "application/problem+json": { schema: refusalSchema } } },
};
