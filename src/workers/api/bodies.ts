import type { HonoRequest, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { every } from "hono/combine";
import type { SpecText } from "../../shared/db/dashboards.ts";
import { refusal } from "../../shared/problems.ts";

/** Refuses on the declared length if there is one, and else as soon as the limit is passed. */
function limit(maxSize: number, inWords: string): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError() {
      throw refusal(413, "too_large", `The request's body is over the limit of ${inWords}.`);
    },
  });
}

export const specBody: MiddlewareHandler = limit(5 * 2 ** 20, "5 MiB");

/** Reads the body as JSON whatever it is labelled, as `curl -d` needs, and an empty one as `{}`. */
export const jsonBody: MiddlewareHandler = every(limit(16 * 2 ** 10, "16 KiB"), async (c, next) => {
  const body = (await c.req.raw.text()) || "{}";
  c.req.raw = new Request(c.req.url, { method: c.req.method, headers: { "Content-Type": "application/json" }, body });
  await next();
});

/** The text is stored, and must encode back to the same bytes: hence a strict decoder that keeps a byte order mark. */
export async function readSpecText(request: HonoRequest): Promise<SpecText> {
  const bytes = await request.arrayBuffer();
  const isJson = /[/+]json\b/i.test(request.header("Content-Type") ?? "");
  let text: string | undefined;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {}
  if (text === undefined || text.includes("\0")) {
    throw refusal(400, "bad_request", "The spec is not UTF-8 text. Save it as UTF-8.");
  }
  return { text, mediaType: isJson ? "application/json" : "application/yaml" };
}
