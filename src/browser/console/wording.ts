import { capitalised, relativeTime } from "../../shared/words.ts";

export function fromNow(instant: string): string {
  const ahead = Date.parse(instant) - Date.now();
  // A server's clock may be a few seconds ahead of this one.
  return relativeTime(ahead) ?? (ahead > 5000 ? "within a minute" : "just now");
}

/** `header_row` gives "Header row". */
export function labelOf(key: string): string {
  return capitalised(key.replaceAll("_", " ").replace(/\b(url|id|arn|ca|db)\b/g, (short) => short.toUpperCase()));
}
