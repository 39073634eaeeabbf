import { refusal } from "../../shared/problems.ts";
import { numberText } from "../../shared/snapshot/decimal.ts";

/** A number that a double can't hold stays text, which a filter reads to its last digit. */
function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== "number" || context?.source === undefined) return value;
  const { source } = context;
  return source === String(value) || numberText(source) === numberText(String(value)) ? value : source;
}

export function parseQueryJson(text: string | undefined): unknown {
  if (!text)
    throw refusal(400, "bad_request", "There is no query. Send JSON as the body of a POST, or as ?q= on a GET.");
  try {
    return JSON.parse(text, keepDigits);
  } catch (error) {
    throw refusal(400, "bad_request", `The query is not JSON: ${(error as Error).message}`);
  }
}
