import type { Precondition } from "../db/dashboards.ts";
import { type Refusal, refusal } from "../problems.ts";

export function entityTag(version: number): string {
  return `"${version}"`;
}

/** Weak tags count too, since a proxy that compresses an answer weakens its tag. */
export function parseIfMatch(header: string | undefined): Precondition | undefined {
  if (header === undefined || header === "*") return header;
  return header.split(",").map((tag) => {
    const version = /^(?:W\/)?("?)(\d{1,9})\1$/.exec(tag.trim())?.[2];
    if (!version) throw refusal(400, "bad_request", 'If-Match must be a version in quotes, such as "3", or *.');
    return Number(version);
  });
}

export function parsePrecondition(headers: { "if-match"?: string; "if-none-match"?: "*" }): Precondition | undefined {
  if (!headers["if-none-match"]) return parseIfMatch(headers["if-match"]);
  if (headers["if-match"] !== undefined) throw refusal(400, "bad_request", "Send If-Match or If-None-Match, not both.");
  return "none";
}

export function holds(expected: Precondition | undefined, version: number | undefined): boolean {
  if (!expected) return true;
  if (expected === "none") return version === undefined;
  return version !== undefined && (expected === "*" || expected.includes(version));
}

export function versionChanged(slug: string, version: number | undefined): Refusal {
  const now = version === undefined ? "does not exist" : `is at version ${version}`;
  return refusal(412, "version_changed", `"${slug}" ${now}, which is not what this call expected.`);
}
