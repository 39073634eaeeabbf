import { OpenAPIHono, z } from "@hono/zod-openapi";
import { problemSchema } from "../../shared/answer-schemas.ts";
import { toPointer } from "../../shared/json-pointer.ts";
import { Refusal } from "../../shared/problems.ts";
import type { ApiEnv } from "./env.ts";

export function malformed(title: string, { issues }: z.ZodError): Refusal {
  const problems = issues.map(({ path, message }) => ({
    code: "schema",
    path: toPointer(path),
    message: path.length > 0 ? `${path.join(".")}: ${message}` : message,
  }));
  return new Refusal(400, "bad_request", title, problems);
}

/** Routes whose schemas both check a request and describe it in `/openapi.json`. */
export function createRoutes(): OpenAPIHono<ApiEnv> {
  return new OpenAPIHono<ApiEnv>({
    defaultHook(result) {
      if (!result.success) throw malformed("The request is malformed.", result.error);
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
