import type { Context } from "hono";
import { readJsonText } from "../../shared/http/body.ts";
import { shallowJson } from "../../shared/http/json-depth.ts";
import { keepDigits } from "../../shared/http/keep-digits.ts";
import { refusal } from "../../shared/problems.ts";

const MAX_QUERY_BYTES = 512 * 1024;

/** A query's JSON, from the body of a POST or else from `?q=`. */
export async function queryText(c: Context): Promise<string> {
  if (c.req.method !== "POST") return shallowJson(c.req.query("q") ?? "");
  return readJsonText(c.req.raw, MAX_QUERY_BYTES);
}

export function parseQueryJson(text: string): unknown {
  if (!text)
    throw refusal(400, "bad_request", "There is no query. Send JSON as the body of a POST, or as ?q= on a GET.");
  try {
    return JSON.parse(text, keepDigits);
  } catch (error) {
    throw refusal(400, "bad_request", `The query is not JSON: ${(error as Error).message}`);
  }
}
